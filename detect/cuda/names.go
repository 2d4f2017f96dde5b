package cuda

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// ErrNoProduct means that a text names no product, not even vaguely.
var ErrNoProduct = errors.New("it names no known product")

var (
	// glued and gluedAda find the words that clusters join to a model, as in teslav100 and rtx6000ada.
	glued    = regexp.MustCompile(`nvidia|tesla|geforce|quadro|titan|[gr]tx|pro|lovelace|blackwell`)
	gluedAda = regexp.MustCompile(`(^|[^a-z])ada([^a-z]|$)`)
	// variant is what may follow a model's number, as in V100S, a100sxm4 and a10080gb.
	variant = regexp.MustCompile(`^(sxm\d|(\d\d|141)g|[a-z])*$`)
	// numbered is a model that is only a number, as in 4090 and 1080ti.
	numbered = regexp.MustCompile(`^(\d{2,4})([a-z]*)$`)
	slice    = regexp.MustCompile(`\dg\.\d+gb`)
)

// ProductOf reads a name as people type it, as clusters write it, or as nvidia-smi prints it,
// such as "Tesla V100-SXM2-32GB". Of several that CUDA treats alike, as in "H100/H200", it takes the first.
// The error says why the text is not one product.
func ProductOf(text string) (GPU, error) {
	text = strings.ToLower(text)
	spaced := gluedAda.ReplaceAllString(glued.ReplaceAllString(text, " $0 "), "$1 ada $2")
	words := strings.FieldsFunc(spaced, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if slices.Contains(words, "orin") {
		return productNamed("orin"), nil // An Orin Nano is no Nano.
	}
	var found GPU
	for i := range words {
		gpu := productAt(words, i)
		if gpu.Model != "" && found.Model != "" && (gpu.Capability != found.Capability || gpu.Platform != found.Platform || gpu.IsDesktop != found.IsDesktop) {
			return GPU{}, fmt.Errorf("it names both %s and %s", found.Model, gpu.Model)
		}
		found = cmp.Or(found, gpu)
	}
	for _, word := range words {
		capabilities := architectures[word]
		switch {
		case found.Model == "" && len(capabilities) == 1:
			found = GPU{Model: strings.ToUpper(word[:1]) + word[1:], Capability: capabilities[0]}
			found.IsDesktop = slices.Contains(words, "rtx") || slices.Contains(words, "quadro")
		case found.Model != "" && capabilities != nil && !slices.Contains(capabilities, found.Capability) && found.Platform != jetson:
			return GPU{}, fmt.Errorf("%s is not of the architecture %s", found.Model, word)
		}
	}
	switch isRTX := slices.Contains(words, "rtx"); {
	case found.Model != "":
		return found, nil
	case isRTX && slices.Contains(words, "blackwell"):
		return GPU{Model: "RTXBlackwell", Capability: V(12, 0), IsDesktop: !slices.Contains(words, "server")}, nil
	case isRTX && slices.Contains(words, "quadro"):
		return GPU{Model: "QuadroRTX", Capability: V(7, 5), IsDesktop: true}, nil
	}
	return found, whyUnclear(text, words)
}

func whyUnclear(text string, words []string) error {
	for _, word := range words {
		if capabilities := architectures[word]; capabilities != nil {
			return fmt.Errorf("it is ambiguous: that architecture spans %s to %s", capabilities[0].SM(), capabilities[len(capabilities)-1].SM())
		}
	}
	for _, brand := range []string{"rtx", "gtx", "titan", "quadro", "geforce", "tesla"} {
		if slices.Contains(words, brand) {
			return errors.New("it is ambiguous: NVIDIA has used such names in several generations")
		}
	}
	if slice.MatchString(text) {
		return errors.New("it is ambiguous: several GPUs have such a MIG slice")
	}
	return ErrNoProduct
}

// productAt returns the product that one of the words names, or the zero GPU.
func productAt(words []string, i int) GPU {
	word, before := words[i], ""
	if i > 0 {
		before = words[i-1]
	}
	isAda := slices.Contains(words, "ada")
	gpu := productNamed(word)
	if before == "titan" || before == "rtx" {
		gpu = cmp.Or(gpu, productNamed(before+word))
	}
	if isAda && gpu.IsDesktop && gpu.Capability == V(8, 6) {
		// People call the RTX 6000 Ada after the A6000 that it followed.
		word, before = gpu.Model[1:], "rtx"
	} else if gpu.Model != "" {
		return gpu
	}

	match := numbered.FindStringSubmatch(word)
	if match == nil {
		return GPU{}
	}
	number := match[1]
	switch {
	case before == "pro" && slices.Contains(words, "rtx"), before == "rtx" && slices.Contains(words, "blackwell"):
		// The 6000 is also sold for servers.
		isDesktop := !slices.Contains(words, "server") && (number != "6000" || slices.Contains(words, "workstation"))
		return GPU{Model: "RTXPRO" + number, Capability: V(12, 0), IsDesktop: isDesktop}
	case isAda && (before == "rtx" || strings.HasSuffix(number, "000")) && geForce(before, number, "").Model == "":
		return GPU{Model: "RTX" + number + "Ada", Capability: V(8, 9), IsDesktop: true}
	case before == "rtx" && slices.Contains(words, "quadro"):
		return GPU{Model: "QuadroRTX" + number, Capability: V(7, 5), IsDesktop: true}
	case match[2] == "" && i+1 < len(words) && words[i+1] == "ti":
		return geForce(before, number, "ti")
	}
	return geForce(before, number, match[2])
}

func productNamed(word string) (gpu GPU) {
	for _, line := range products {
		for name := range strings.FieldsSeq(line.names) {
			rest, found := strings.CutPrefix(word, strings.ToLower(name))
			isVariant := strings.ContainsAny(name, "0123456789") && variant.MatchString(rest)
			if found && (rest == "" || isVariant) && len(name) > len(gpu.Model) {
				gpu = GPU{Model: name, Capability: line.capability, IsDesktop: line.desktop, Platform: line.platform}
			}
		}
	}
	return gpu
}

// geForce reads a number such as 4090. After a brand it may have three digits, or be a bare series such as 40.
func geForce(before, number, suffix string) GPU {
	series, _ := strconv.Atoi(number)
	isBranded := before == "rtx" || before == "gtx" || before == "geforce"
	if !isBranded && (series < 1000 || !slices.Contains([]string{"", "ti", "s", "super"}, suffix)) {
		return GPU{}
	}
	if series >= 100 {
		// A GeForce's number ends in 30 to 90. Round ones, such as the RTX 4000, span several generations.
		if last := series % 100; last < 30 || last%10 != 0 {
			return GPU{}
		}
		series /= 100
	}
	capability, isKnown := geForceSeries[series]
	if !isKnown {
		return GPU{}
	}
	brand := "RTX"
	if series < 20 {
		brand = "GTX"
	}
	return GPU{Model: brand + number + suffix, Capability: cmp.Or(olderOrNewer[number+suffix], capability), IsDesktop: true}
}
