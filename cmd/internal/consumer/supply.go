package consumer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// Supply names the packages that hold the components, for the system that t came
// from, and gives the command that installs them if there is one. t may be nil.
func Supply(t *detect.Toolkit, components []detect.Component) (advice, command string) {
	if t == nil {
		t = &detect.Toolkit{}
	}
	// packages returns nil if a component has no package under this naming.
	packages := func(packageOf func(*detect.Toolkit, detect.Component) string) []string {
		var names []string
		for _, component := range components {
			names = appendNew(names, packageOf(t, component))
		}
		if slices.Contains(names, "") {
			return nil
		}
		return names
	}

	switch t.Layout {
	case "debian":
		if names := packages(debianPackage); names != nil {
			return "on Debian and Ubuntu that is " + wording.List(names), commandWith(names, "sudo", "apt", "install")
		}
	case "nvidia", "jetson":
		// The runfile makes the same layout, so apt may not be the way.
		if names := packages(nvidiaPackage); names != nil {
			return "in NVIDIA's apt repository that is " + wording.List(names), ""
		}
	case "arch":
		if names := packages(archPackage); names != nil {
			return "on Arch that is " + wording.List(names), commandWith(names, "sudo", "pacman", "-S")
		}
	case "nix-split", "nix-merged":
		return "in nixpkgs that is " + wording.List(packages(nixPackage)), ""
	case "pip-cu12", "pip-cu13":
		if names := packages(wheelPackage); names != nil {
			return "on PyPI that is " + wording.List(names), commandWith(names, "pip", "install")
		}
	}

	names := packages(condaPackage)
	if names == nil {
		return "cudapin link can combine another installation with this one", ""
	}
	advice = "on conda-forge that is " + wording.List(names)
	isSplitConda := strings.HasPrefix(t.Layout, "conda") && t.Version.Major >= 12
	if !isSplitConda {
		return advice + ", and cudapin link can combine installations", ""
	}
	return advice, commandWith(names, "conda", "install", "--prefix", t.Root, "--channel", "conda-forge", "cuda-version="+t.Version.String())
}

func commandWith(packages []string, words ...string) string {
	return shell.Command(slices.Concat(words, packages)...)
}

func condaPackage(_ *detect.Toolkit, c detect.Component) string { return c.Packages.Conda }

func nixPackage(_ *detect.Toolkit, c detect.Component) string {
	return "cudaPackages." + c.Packages.Nix
}

func wheelPackage(t *detect.Toolkit, c detect.Component) string {
	// From CUDA 13 on, only the add-on libraries keep the suffix.
	hasSuffix := t.Layout == "pip-cu12" || c.Group == "addon"
	if c.Packages.Pip == "" || !hasSuffix {
		return c.Packages.Pip
	}
	return fmt.Sprintf("%s-cu%d", c.Packages.Pip, max(t.Version.Major, 11))
}

// debianPackage follows the packages of bookworm. A library's own package has
// the version in its name and lacks the unversioned link, so the -dev one is named.
func debianPackage(_ *detect.Toolkit, c detect.Component) string {
	switch c.Name {
	case "cupti", "nvperf_host", "nvperf_target":
		return "libcupti-dev"
	case "cudnn":
		return "nvidia-cudnn"
	case "nvcc", "nvcc.profile", "cudafe++", "fatbinary", "nvlink", "ptxas", "cicc", "link.stub", "libdevice", "nvdisasm", "compute-sanitizer":
		return "nvidia-cuda-toolkit"
	}
	if c.Group == "addon" {
		return ""
	}
	return "nvidia-cuda-dev"
}

// nvidiaPackage derives the name from nixpkgs', since both follow NVIDIA's own archives.
func nvidiaPackage(t *detect.Toolkit, c detect.Component) string {
	if c.Group == "addon" || t.Version.IsZero() {
		return ""
	}
	name := strings.ReplaceAll(c.Packages.Nix, "_", "-")
	switch {
	case c.Name == "compute-sanitizer":
		name = "cuda-sanitizer"
	case name == "cuda-cudart" && c.Name != "cudart":
		name = "cuda-cudart-dev"
	}
	return fmt.Sprintf("%s-%d-%d", name, t.Version.Major, t.Version.Minor)
}

func archPackage(_ *detect.Toolkit, c detect.Component) string {
	switch {
	case c.Name == "cudnn":
		return "cudnn"
	case c.Group == "addon":
		return ""
	default:
		return "cuda"
	}
}
