package check

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// The rules about the system's toolkit.

func toolkitMissing(f *facts) []Finding {
	if !f.localMode || f.toolkit != nil {
		return nil
	}
	at := f.config.Runtime.Local.Origin
	if len(f.node.namedRoots()) > 0 {
		return one(at, Fix{}, "local mode (%s), but there is no toolkit at %s", f.fileLine(at), wording.List(f.node.namedRoots()))
	}
	return one(at, Fix{}, "local mode (%s), but there is no toolkit here, which is normal on a login node; cudapin detect --verbose shows the search", f.fileLine(at))
}

func toolkitDamaged(f *facts) []Finding {
	switch t := f.toolkit; {
	case t == nil || t.Libcudart == "" || !f.usesSystem():
		return nil
	case t.Defect != nil:
		return one(nowhere, Fix{}, "%s cannot be loaded: %v", t.Libcudart, t.Defect)
	case t.Version.IsZero():
		return one(nowhere, Fix{}, "nothing tells the version of %s, so drift cannot be judged", t.Libcudart)
	}
	return nil
}

func toolkitConflict(f *facts) []Finding {
	if agree(f.leads) {
		return nil
	}
	var parts []string
	for _, l := range f.leads {
		parts = append(parts, fmt.Sprintf("%s leads to %s (%s)", l.via, l.toolkit.Version, l.toolkit.Root))
	}
	var fix Fix
	if f.envFixesConflict {
		fix = f.envFix(f.wanted)
	}
	return one(nowhere, fix, "toolkits are mixed: %s", wording.List(parts))
}

func toolkitUnreachable(f *facts) []Finding {
	if f.audit == nil || !f.audit.Unreachable {
		return nil
	}
	findings := one(nowhere, f.envFix(f.toolkit), "%s will not find the toolkit at %s, which cudapin found through %s", f.consumer.Title, f.toolkit.Root, f.toolkit.FoundVia)
	if t := f.audit.Instead; t != nil {
		findings[0].Message += fmt.Sprintf("; it will use the %s at %s", t.Version, t.Root)
	}
	return findings
}

// graded makes errors of findings if the user asked about this consumer.
func (f *facts) graded(findings []Finding) []Finding {
	for i := range findings {
		if f.policy.For != nil {
			findings[i].Severity = report.Error
		}
	}
	return findings
}

func componentMissing(f *facts) (findings []Finding) {
	if f.audit == nil {
		return nil
	}
	if missing := f.audit.Missing; len(missing) > 0 {
		where := "and there is no toolkit here"
		if f.toolkit != nil {
			where = "which the toolkit at " + f.toolkit.Root + " lacks"
		}
		packages, install := Supply(f.toolkit, missing)
		findings = one(nowhere, Fix{Manual: install}, "%s needs %s, %s; %s", f.consumer.Title, wording.Components(missing), where, packages)
	}
	if f.audit.Objection != "" {
		findings = append(findings, Finding{Message: f.audit.Objection})
	}
	return f.graded(findings)
}

// Supply names the packages that hold the components, for the system that t came
// from, and gives the command that installs them if there is one. t may be nil.
func Supply(t *detect.Toolkit, components []detect.Component) (advice, command string) {
	if t == nil {
		t = &detect.Toolkit{}
	}
	collect := func(name func(detect.Packages) string) (list []string) {
		for _, c := range components {
			if pkg := name(c.Packages); !slices.Contains(list, pkg) {
				list = append(list, pkg)
			}
		}
		return list
	}
	conda := collect(func(p detect.Packages) string { return p.Conda })
	wheels := collect(func(p detect.Packages) string { return p.Pip })
	switch {
	case strings.HasPrefix(t.Layout, "nix"):
		return "in nixpkgs that is " + wording.List(collect(func(p detect.Packages) string { return "cudaPackages." + p.Nix })), ""
	case strings.HasPrefix(t.Layout, "pip") && !slices.Contains(wheels, ""):
		if t.Layout == "pip-cu12" {
			wheels = collect(func(p detect.Packages) string { return fmt.Sprintf("%s-cu%d", p.Pip, max(t.Version.Major, 11)) })
		}
		return "on PyPI that is " + wording.List(wheels), shellenv.Command(append([]string{"pip", "install"}, wheels...)...)
	case strings.HasPrefix(t.Layout, "conda") && t.Version.Major >= 12: // older ones were not split
		command = shellenv.Command(append([]string{"conda", "install", "--prefix", t.Root, "--channel", "conda-forge", "cuda-version=" + t.Version.String()}, conda...)...)
		return "on conda-forge that is " + wording.List(conda), command
	}
	return "on conda-forge that is " + wording.List(conda) + ", and cudapin link can join prefixes", ""
}

func componentMisplaced(f *facts) (findings []Finding) {
	if f.audit == nil {
		return nil
	}
	// A tree of links mends both kinds at once.
	components, fix := f.audit.Unseen, f.envFix
	if len(f.audit.Misplaced) > 0 {
		components, fix = slices.Concat(f.audit.Misplaced, components), f.linkFix
	}
	if len(components) == 0 {
		return nil
	}
	var dirs []string
	for _, c := range components {
		if dir := filepath.Dir(c.Path); c.Path != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return f.graded(one(nowhere, fix(f.toolkit), "%s needs %s, but does not look in %s", f.consumer.Title, wording.Components(components), wording.List(dirs)))
}

func libraryShadowed(f *facts) []Finding {
	if len(f.shadows) == 0 {
		return nil
	}
	return one(nowhere, f.withoutDirs(f.shadows), "Julia uses its own CUDA artifacts, but LD_LIBRARY_PATH puts the libraries in %s before theirs", wording.List(f.shadows))
}

func driverStub(f *facts) []Finding {
	if f.ownDriver == nil || !f.ownDriver.Stub {
		return nil
	}
	return one(nowhere, f.withoutDirs(f.stubDirs), "the loader would take %s for the driver, but it is only a stub for linking", f.ownDriver.Path)
}
