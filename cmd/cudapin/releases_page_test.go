//go:build linux && amd64

package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

// TestReleasesPage generates the table of what each CUDA.jl can use. Releases with the same row share it.
func TestReleasesPage(t *testing.T) {
	text := "\n| CUDA.jl from | Pins | Driver for CUDA | GPUs | Local mode is |\n|---|---|---|---|---|\n"
	previous := ""
	for _, cudaJL := range release.CUDAJLs() {
		hook := release.RuntimeOf(release.Packages{CUDA: cudaJL.Version}.Inferred().Runtime)
		localForm := "`local = \"true\"`"
		if !hook.ReadsLocal {
			localForm = "`version = \"local\"`"
		}
		cells := strings.Join([]string{pinsOf(cudaJL, hook), driversOf(cudaJL), gpusOf(cudaJL), localForm}, " | ")
		if cells != previous {
			text += fmt.Sprintf("| %s | %s |\n", cudaJL.Version, cells)
		}
		previous = cells
	}
	generated(t, "releases", text)
}

// pinsOf gives the first and last pin of each major.
func pinsOf(cudaJL release.CUDAJL, hook release.Runtime) string {
	var spans []string
	for major := cudaJL.OldestToolkit.Major; ; major++ {
		pins := slices.DeleteFunc(hook.Toolkits(release.X86), func(pin cuda.Version) bool { return pin.Major != major })
		switch {
		case len(pins) == 1:
			spans = append(spans, pins[0].String())
		case len(pins) > 1:
			spans = append(spans, pins[0].String()+"–"+pins[len(pins)-1].String())
		case len(spans) > 0:
			return strings.Join(spans, ", ")
		}
	}
}

func driversOf(cudaJL release.CUDAJL) string {
	if cudaJL.NewestDriverMajor == 0 {
		return "from " + cudaJL.OldestDriver.String()
	}
	return fmt.Sprintf("%s to %d.x", cudaJL.OldestDriver, cudaJL.NewestDriverMajor)
}

func gpusOf(cudaJL release.CUDAJL) string {
	text := fmt.Sprintf("from sm_%d%d", cudaJL.OldestGPU.Major, cudaJL.OldestGPU.Minor)
	var unknown []string
	for major := 9; major <= 12; major++ {
		if !cudaJL.KnowsGPU(cuda.Version{Major: major}) {
			unknown = append(unknown, fmt.Sprintf("sm_%d0", major))
		}
	}
	if len(unknown) > 0 {
		text += "; not " + strings.Join(unknown, ", ")
	}
	return text
}
