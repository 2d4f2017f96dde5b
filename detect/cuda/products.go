package cuda

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// GPU is a GPU that the user named.
type GPU struct {
	Capability Version
	// IsDesktop reports a product that is known not to be of the data-centre line.
	IsDesktop bool
	// Platform is the triplet of the only machines that have the product, or "".
	Platform string
}

// product is a line of NVIDIA's products with one compute capability.
type product struct {
	capability Version
	names      string
	desktop    bool
	platform   string
}

const (
	armServer = "aarch64-linux-gnu-cuda_platform+sbsa"
	jetson    = "aarch64-linux-gnu-cuda_platform+jetson"
)

// products follows NVIDIA's list of CUDA GPUs.
var products = []product{
	{capability: V(3, 5), names: "K20 K40"},
	{capability: V(3, 7), names: "K80"},
	{capability: V(5, 0), names: "M10"},
	{capability: V(5, 2), names: "M4 M6 M40 M60"},
	{capability: V(6, 0), names: "P100"},
	{capability: V(6, 1), names: "P4 P6 P40"},
	{capability: V(7, 0), names: "V100"},
	{capability: V(7, 5), names: "T4"},
	{capability: V(8, 0), names: "A30 A100 A800"},
	{capability: V(8, 6), names: "A2 A10 A16 A40"},
	{capability: V(8, 9), names: "L2 L4 L20 L40 L40S"},
	{capability: V(9, 0), names: "H20 H100 H200 H800"},
	{capability: V(9, 0), names: "GH200", platform: armServer},
	{capability: V(10, 0), names: "B100 B200"},
	{capability: V(10, 0), names: "GB200", platform: armServer},
	{capability: V(10, 3), names: "B300"},
	{capability: V(10, 3), names: "GB300", platform: armServer},
	{capability: V(10, 7), names: "Rubin"},

	{capability: V(5, 2), names: "M4000 M5000 M6000", desktop: true},
	{capability: V(6, 0), names: "GP100", desktop: true},
	{capability: V(6, 1), names: "P400 P600 P620 P1000 P2000 P2200 P4000 P5000 P6000 TitanXp", desktop: true},
	{capability: V(7, 0), names: "GV100 TitanV", desktop: true},
	{capability: V(7, 5), names: "T400 T500 T550 T600 T1000 T1200 T2000 TitanRTX", desktop: true},
	{capability: V(8, 6), names: "A400 A500 A1000 A2000 A3000 A4000 A4500 A5000 A5500 A6000", desktop: true},
	{capability: V(8, 9), names: "Ada", desktop: true},
	{capability: V(12, 1), names: "GB10", desktop: true, platform: armServer},

	{capability: V(11, 0), names: "Thor", desktop: true, platform: jetson},
	{capability: V(8, 7), names: "Orin", desktop: true, platform: jetson},
	{capability: V(7, 2), names: "Xavier", desktop: true, platform: jetson},
	{capability: V(6, 2), names: "TX2", desktop: true, platform: jetson},
	{capability: V(5, 3), names: "TX1 Nano", desktop: true, platform: jetson},
}

// Blackwells is what that word means by itself: the B200, and the RTX line, whose names carry it.
var Blackwells = []GPU{{Capability: V(10, 0)}, {Capability: V(12, 0)}}

// geForceSeries gives the compute capability by a GeForce's series: 40 for the RTX 4090.
var geForceSeries = map[int]Version{
	9: V(5, 2), 10: V(6, 1), 16: V(7, 5), 20: V(7, 5), 30: V(8, 6), 40: V(8, 9), 50: V(12, 0),
}

// GPUNames lists the names of products that --gpu takes as one word.
func GPUNames() []string {
	names := []string{"Blackwell"}
	for _, line := range products {
		names = append(names, strings.Fields(line.names)...)
	}
	return names
}

// ProductOf reads a name as people type it or as nvidia-smi prints it, such
// as "Tesla V100-SXM2-32GB". It fails for text that names several products.
func ProductOf(text string) (GPU, bool) {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if slices.Contains(words, "orin") {
		words = []string{"orin"} // An Orin Nano is no Nano.
	}
	var found []GPU
	for i, word := range words {
		if word == "titan" && i+1 < len(words) {
			word += words[i+1]
		}
		gpu, ok := productNamed(word)
		if !ok {
			gpu, ok = geForceAt(words[i:])
		}
		if ok && !slices.Contains(found, gpu) {
			found = append(found, gpu)
		}
	}
	if len(found) == 0 && slices.Contains(words, "rtx") && slices.Contains(words, "blackwell") {
		return GPU{Capability: V(12, 0), IsDesktop: !slices.Contains(words, "server")}, true
	}
	if len(found) != 1 {
		return GPU{}, false
	}
	return found[0], true
}

func productNamed(word string) (GPU, bool) {
	// Letters after the number name a variant, as in V100S and A10G.
	model := strings.TrimRightFunc(word, unicode.IsLetter)
	for _, line := range products {
		names := strings.Fields(strings.ToLower(line.names))
		if slices.Contains(names, word) || slices.Contains(names, model) {
			return GPU{Capability: line.capability, IsDesktop: line.desktop, Platform: line.platform}, true
		}
	}
	return GPU{}, false
}

// geForceAt reads the product that words start with: "rtx 4090", "gtx1080ti", or a bare series such as "rtx 40".
func geForceAt(words []string) (GPU, bool) {
	name := words[0]
	if len(words) > 1 && !strings.ContainsAny(name, "0123456789") {
		name += words[1]
	}
	if strings.HasPrefix(name, "quadrortx") {
		return GPU{Capability: V(7, 5), IsDesktop: true}, true
	}
	for _, brand := range []string{"rtx", "gtx", "geforce"} {
		model, isBrand := strings.CutPrefix(name, brand)
		series, err := strconv.Atoi(strings.TrimRightFunc(model, unicode.IsLetter))
		if !isBrand || err != nil {
			continue
		}
		if series >= 100 {
			// A GeForce's number ends in 30 to 90. Round ones, such as the RTX 4000, span several generations.
			if last := series % 100; last < 30 || last%10 != 0 {
				return GPU{}, false
			}
			series /= 100
		}
		capability, known := geForceSeries[series]
		return GPU{Capability: capability, IsDesktop: true}, known
	}
	return GPU{}, false
}
