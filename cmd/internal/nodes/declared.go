package nodes

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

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
	var gpus []cuda.GPU
	for _, value := range values(text) {
		if strings.EqualFold(value, "blackwell") {
			gpus = append(gpus, cuda.Blackwells...)
			continue
		}
		if each, ok := parseEachWord(value); ok {
			gpus = append(gpus, each...)
			continue
		}
		gpu, ok := cuda.ProductOf(value)
		if !ok {
			return nil, fmt.Errorf("%q is neither a compute capability, such as sm_80, nor one known product, such as A100; "+
				"nvidia-smi --query-gpu=compute_cap --format=csv,noheader prints the capability", value)
		}
		gpus = append(gpus, gpu)
	}
	return gpus, nil
}

func parseEachWord(value string) (gpus []cuda.GPU, ok bool) {
	followsProduct := false
	for word := range strings.FieldsSeq(value) {
		gpu, ok := parseCapability(word)
		if ok && followsProduct && strings.Trim(word, "0123456789") == "" {
			continue // It is the product's memory, as in "V100 32".
		}
		followsProduct = !ok
		if !ok {
			gpu, ok = cuda.ProductOf(word)
		}
		if !ok {
			return nil, false
		}
		gpus = append(gpus, gpu)
	}
	// "Orin Nano" and "B200 Blackwell" are one product, though each word names one.
	lower := strings.ToLower(value)
	return gpus, !strings.Contains(lower, " nano") && !strings.Contains(lower, "blackwell")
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
