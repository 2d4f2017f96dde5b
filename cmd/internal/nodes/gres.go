package nodes

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

// A card is one model of GPU in a node, as far as Slurm's free text tells it.
type card struct {
	// request is the value of --gres that gets one, or "" at a site that has no GRES.
	request string
	// gpu is zero if the model cannot be told, and why then gives the reason.
	gpu cuda.GPU
	why string
}

var (
	// sockets is the end of a GRES, as in gpu:8(S:0,2).
	sockets = regexp.MustCompile(`\([^)]*\)`)
	// otherMaker leaves out "amd" and "intel" by themselves, which as features mean the CPU.
	otherMaker = regexp.MustCompile(`(?i)(^|[^a-z])(mi\d{2,3}|instinct|radeon|rocm|gfx\d|pvc|gaudi|(amd|intel).?gpu|gpu.?(amd|intel))`)
	aboutGPU   = regexp.MustCompile(`(?i)gpu|nvidia|tesla|geforce|quadro|titan|[gr]tx|[dh]gx|nvlink`)
	capability = regexp.MustCompile(`(?i)^(?:gpu|cuda)?[_-]?(?:cc|sm)[_:-]?(\d+\.?\d)$`)
	rackName   = regexp.MustCompile(`^[A-Z]\d\d$`)
	migSlice   = regexp.MustCompile(`\dg\.\d+gb`)
)

// cardsOf returns a card for each of a node's NVIDIA models. usesGRES says that some node of the cluster has a GPU in its GRES.
func cardsOf(gres, features string, usesGRES bool) (cards []card) {
	types := gpuTypes(gres)
	var unclear []card
	for _, name := range types {
		gpu, err := cuda.ProductOf(name)
		if name == "" {
			err = errors.New("it has no type")
		}
		request := strings.Replace("gpu:"+name+":1", "::", ":", 1)
		switch {
		case err == nil && !hasModel(cards, gpu.Model):
			cards = append(cards, card{request: request, gpu: gpu})
		case err != nil && !otherMaker.MatchString("gpu:"+name):
			unclear = append(unclear, card{request: request, why: fmt.Sprintf("the GRES %s does not tell the GPU: %v", strings.TrimSuffix(request, ":1"), err)})
		}
	}

	if types == nil {
		// With no GPU in the GRES, a bare number such as 1650 is a CPU's.
		isNumber := func(feature string) bool { return strings.Trim(feature, "0123456789") == "" }
		features = strings.Join(slices.DeleteFunc(strings.Split(features, ","), isNumber), ",")
	}
	featured, isProduct := gpuOfFeatures(features, cards)
	if types == nil && isProduct {
		if usesGRES && rackName.MatchString(featured.Model) && !aboutGPU.MatchString(features) {
			return []card{{why: "they have no GPU in their GRES, and the feature " + strings.ToLower(featured.Model) + " may be a rack"}}
		}
		return []card{{gpu: featured}}
	}
	for _, c := range unclear {
		isOfOthers := c.request == "gpu:1" && otherMaker.MatchString(features)
		isSliceOfKnown := migSlice.MatchString(c.request) && len(cards) > 0
		switch {
		case isSliceOfKnown, featured.Model == "" && isOfOthers:
		case featured.Model != "" && !hasModel(cards, featured.Model):
			cards = append(cards, card{request: c.request, gpu: featured})
		default:
			cards = append(cards, c)
		}
	}
	return cards
}

func hasModel(cards []card, model string) bool {
	return model != "" && slices.ContainsFunc(cards, func(c card) bool { return c.gpu.Model == model })
}

// gpuTypes reads entries of the form gpu[:type][:no_consume]:count. One with no type gives "".
func gpuTypes(gres string) (types []string) {
	for entry := range strings.SplitSeq(sockets.ReplaceAllString(gres, ""), ",") {
		fields := slices.DeleteFunc(strings.Split(entry, ":"), func(field string) bool { return field == "no_consume" })
		if len(fields) == 0 || fields[0] != "gpu" || fields[len(fields)-1] == "0" {
			continue
		}
		name := ""
		if len(fields) > 2 || (len(fields) == 2 && strings.Trim(fields[1], "0123456789") != "") {
			name = fields[1]
		}
		types = append(types, name)
	}
	return types
}

// gpuOfFeatures returns the one product that the features name beside the known cards. Where they name
// none, it is the largest capability, since a site may list each minimum. It is zero if that is unclear.
func gpuOfFeatures(features string, known []card) (gpu cuda.GPU, isProduct bool) {
	var product, largest cuda.GPU
	for feature := range strings.SplitSeq(features, ",") {
		named := gpuOfFeature(feature)
		switch {
		case named.Model == "" || hasModel(known, named.Model):
		case !strings.ContainsAny(named.Model, "0123456789") && !named.IsDesktop, strings.HasPrefix(named.Model, "sm_"):
			if named.Capability.Compare(largest.Capability) > 0 {
				largest = named
			}
		case product.Model != "" && product.Capability != named.Capability:
			return cuda.GPU{}, false
		default:
			product = cmp.Or(product, named)
		}
	}
	if known != nil {
		return product, product.Model != "" // A capability may be that of a known card.
	}
	return cmp.Or(product, largest), product.Model != ""
}

// gpuOfFeature is wary, since most features are no GPUs: m4 may be a rack, and e5-1650 is a CPU.
func gpuOfFeature(feature string) cuda.GPU {
	if match := capability.FindStringSubmatch(feature); match != nil {
		gpu, _ := parseCapability(match[1])
		if cuda.SupportOf(gpu.Capability).IsKnown() {
			return cuda.GPU{Model: gpu.Capability.SM(), Capability: gpu.Capability}
		}
	}
	gpu, _ := cuda.ProductOf(feature)
	if aboutGPU.MatchString(feature) {
		return gpu
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(feature, "_", "-"), "-")
	leading, _ := cuda.ProductOf(first)
	isShort := len(gpu.Model) == 2 && gpu.Model != "T4" && gpu.Model != "L4"
	if leading.Model == "" || isShort || cuda.SupportOf(gpu.Capability).Embedded {
		return cuda.GPU{}
	}
	return gpu
}
