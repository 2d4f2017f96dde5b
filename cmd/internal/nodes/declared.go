package nodes

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

// Declared describes a compute node. What it gives replaces this machine's driver or GPUs.
type Declared struct {
	Driver *detect.Driver
	GPUs   []cuda.GPU
	// Platform is a triplet, as [ParsePlatform] returns it. If it is empty, it is this machine's.
	Platform string
	// Offline says that the node has no network.
	Offline bool
}

// values splits a flag's text into lines and at commas, and drops the header that nvidia-smi prints with --format=csv.
func values(text string) []string {
	var list []string
	for value := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == ',' }) {
		value = strings.TrimSpace(value)
		if !slices.Contains([]string{"", "name", "compute_cap", "driver_version"}, value) {
			list = append(list, value)
		}
	}
	return list
}

// ParseDriver reads the value of --driver. nvidia-smi prints the driver once for each GPU, so it may be repeated.
func ParseDriver(text string) (*detect.Driver, error) {
	list := slices.Compact(values(text))
	if len(list) != 1 {
		return nil, fmt.Errorf("%q is not one driver version, such as 550.54.14", text)
	}
	return detect.ParseDriver(list[0])
}

// ParseGPUs reads the values of --gpu: compute capabilities and product names.
// Commas and new lines separate them, and so do blanks where each word is a GPU by itself.
func ParseGPUs(text string) ([]cuda.GPU, error) {
	for _, value := range values(text) {
		for word := range strings.FieldsSeq(value) {
			gpu, ok := parseCapability(word)
			isLikeVersion := strings.Contains(word, ".") && unicode.IsDigit(rune(word[0]))
			if ok && isLikeVersion && !cuda.SupportOf(gpu.Capability).IsKnown() {
				return nil, fmt.Errorf("no known GPU has the compute capability %s; if it is a CUDA version, it belongs to --driver or cudapin set, "+
					"and if it is a new GPU, write %s", word, gpu.Capability.SM())
			}
		}
	}
	return parseStoredGPUs(text)
}

// parseStoredGPUs also takes a dotted capability that no known GPU has, since earlier releases wrote those.
func parseStoredGPUs(text string) (gpus []cuda.GPU, err error) {
	for _, value := range values(text) {
		if isMemory(value, gpus) {
			continue
		}
		product, err := cuda.ProductOf(value)
		each, isList := parseEachWord(value)
		// "Orin Nano" and "B200 Blackwell" are one product, though each word names one.
		hasCapability := slices.ContainsFunc(strings.Fields(value), isCapability)
		switch {
		case isList && (err != nil || hasCapability):
			gpus = append(gpus, each...)
		case err == nil:
			gpus = append(gpus, product)
		default:
			return nil, fmt.Errorf("%q is neither a compute capability, such as sm_80, nor one product, such as A100: %w; "+
				"nvidia-smi --query-gpu=compute_cap --format=csv,noheader prints the capability", value, err)
		}
	}
	return gpus, nil
}

func parseEachWord(value string) (gpus []cuda.GPU, ok bool) {
	for word := range strings.FieldsSeq(value) {
		product, err := cuda.ProductOf(word)
		capability, isCapability := parseCapability(word)
		switch {
		case isMemory(word, gpus):
		case isCapability:
			gpus = append(gpus, capability)
		case strings.EqualFold(word, "blackwell"):
			gpus = append(gpus, cuda.Blackwells...)
		case err == nil:
			gpus = append(gpus, product)
		default:
			return nil, false
		}
	}
	return gpus, true
}

// memory matches a size with its unit, and the gigabytes that GPUs come with.
var memory = regexp.MustCompile(`(?i)^(\d+ ?[gm]i?b|[468]|1[126]|2[04]|32|4[08]|64|9[46]|14[14]|180|192|288|480)$`)

// isMemory reports whether a text is the memory of the product before it, as in "V100, 32".
func isMemory(text string, before []cuda.GPU) bool {
	if len(before) == 0 || before[len(before)-1].Model == "" {
		return false
	}
	// After another product, 80 is sm_80.
	has80GB := slices.Contains([]string{"A100", "A800", "H100", "H800"}, before[len(before)-1].Model)
	return memory.MatchString(text) || (text == "80" && has80GB)
}

func isCapability(text string) bool {
	_, ok := parseCapability(text)
	return ok
}

// parseCapability reads sm_80, sm_90a, compute_80, 80 or 8.0.
func parseCapability(text string) (cuda.GPU, bool) {
	digits := strings.ToLower(text)
	for _, prefix := range []string{"sm", "compute", "cc", "_"} {
		digits = strings.TrimPrefix(digits, prefix)
	}
	digits = strings.TrimRight(digits, "af")
	if major, minor, dotted := strings.Cut(digits, "."); dotted && len(minor) == 1 {
		digits = major + minor
	}
	number, err := strconv.Atoi(digits)
	if err != nil || number < 30 || number > 299 {
		return cuda.GPU{}, false
	}
	return cuda.GPU{Capability: cuda.V(number/10, number%10)}, true
}
