package consumer

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

func TestSupplyNamesThePackagesOfTheLayout(t *testing.T) {
	for _, c := range []struct{ layout, components, advice, command string }{
		{layout: "debian", components: "ptxas cublas cufft cupti", advice: "on Debian and Ubuntu", command: "sudo apt install nvidia-cuda-toolkit nvidia-cuda-dev libcupti-dev"},
		{layout: "debian", components: "cudss", advice: "on conda-forge that is libcudss"},
		{layout: "nvidia", components: "cudadevrt cublas compute-sanitizer", advice: "cuda-cudart-dev-12-4, libcublas-12-4 and cuda-sanitizer-12-4"},
		{layout: "arch", components: "ptxas cublas", advice: "on Arch", command: "sudo pacman -S cuda"},
		{layout: "nix-split", components: "cublas", advice: "cudaPackages.libcublas"},
		{layout: "pip-cu12", components: "cublas", advice: "on PyPI", command: "pip install nvidia-cublas-cu12"},
		{layout: "pip-cu12", components: "nvdisasm", advice: "cudapin link can combine"},
		{layout: "conda-forge", components: "cublas", advice: "on conda-forge", command: "conda install --prefix /env --channel conda-forge cuda-version=12.4 libcublas"},
		{layout: "spack", components: "cublas", advice: "cudapin link can combine"},
	} {
		toolkit := &detect.Toolkit{Root: "/env", Layout: c.layout, Version: cuda.V(12, 4)}
		advice, command := Supply(toolkit, components(strings.Fields(c.components)...))
		if !strings.Contains(advice, c.advice) || command != c.command {
			t.Errorf("%s for %s: got %q and %q", c.components, c.layout, advice, command)
		}
	}
}
