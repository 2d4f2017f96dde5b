package consumer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// packageSystems says where the toolkits of each layout come from. For all others conda-forge is named.
var packageSystems = []struct {
	layouts        []string
	where, install string
	packageOf      func(*detect.Toolkit, detect.Component) string
}{
	{layouts: []string{"debian"}, where: "on Debian and Ubuntu", install: "sudo apt install", packageOf: debianPackage},
	// The runfile makes the same layout, so apt may not be the way.
	{layouts: []string{"nvidia", "jetson"}, where: "in NVIDIA's apt repository", packageOf: nvidiaPackage},
	{layouts: []string{"arch"}, where: "on Arch", install: "sudo pacman -S", packageOf: archPackage},
	{layouts: []string{"nix-split", "nix-merged"}, where: "in nixpkgs", packageOf: nixPackage},
	{layouts: []string{"pip-cu12", "pip-cu13"}, where: "on PyPI", install: "pip install", packageOf: wheelPackage},
}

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

	for _, system := range packageSystems {
		if names := packages(system.packageOf); names != nil && slices.Contains(system.layouts, t.Layout) {
			if system.install != "" {
				command = system.install + " " + shell.Command(names...)
			}
			return system.where + " that is " + wording.List(names), command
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
	install := []string{"conda", "install", "--prefix", t.Root, "--channel", "conda-forge", "cuda-version=" + t.Version.String()}
	return advice, shell.Command(append(install, names...)...)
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
