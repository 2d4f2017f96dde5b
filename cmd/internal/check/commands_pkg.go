package check

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/release"
)

// The commands that have Pkg change the project's releases.

// LastCuDNNForOldGPUs is the last release that certainly has code for GPUs below sm_75.
const LastCuDNNForOldGPUs = "9.10"

// Move is a change of CUDA.jl's release.
type Move struct {
	To Releases
	// KeepsCuDNN holds cuDNN at [LastCuDNNForOldGPUs], and UpdatesAll first updates every package.
	KeepsCuDNN, UpdatesAll bool
}

// Move returns the command for a move. It first lifts the pins and the bounds at which Pkg would fail, or silently do nothing.
func (c Commands) Move(move Move) string {
	parents := c.ParentsOfCUDA()
	var calls []string
	for _, p := range c.Releases.Packages {
		if _, isOwn := c.Releases.Own[p.Name]; p.Pinned && (isOwn || slices.Contains(parents, p.Name)) {
			calls = append(calls, fmt.Sprintf("Pkg.free(%q)", p.Name))
		}
	}
	calls = append(calls, c.liftBounds(move.To)...)
	for _, name := range parents {
		if version := c.Package(name).Version; version != "" && c.Bounds[c.Prefs.Project][name] != "" {
			version, _, _ = strings.Cut(version, "+")
			calls = append(calls, fmt.Sprintf("Pkg.compat(%q, %q)", name, ">= "+version))
		}
	}
	if move.UpdatesAll {
		calls = append(calls, "Pkg.update()")
	}

	spec := fmt.Sprintf(`name="CUDA", version=%q`, move.To.Range())
	if move.KeepsCuDNN {
		spec = fmt.Sprintf("[Pkg.PackageSpec(%s), Pkg.PackageSpec(name=%q, version=%q)]", spec, prefs.CuDNN, LastCuDNNForOldGPUs)
	}
	calls = append(calls, "Pkg.add("+spec+")")
	if parents != nil {
		calls = append(calls, `Pkg.rm("CUDA")`) // It stays in the Manifest.
	}
	return c.pkg(strings.Join(calls, "; "))
}

// ParentsOfCUDA names the packages that bring CUDA.jl into a project which does not depend on it itself.
func (c Commands) ParentsOfCUDA() (names []string) {
	for _, p := range c.Releases.Packages {
		if slices.Contains(p.Deps, "CUDA") && !slices.Contains(c.Deps, "CUDA") {
			names = append(names, p.Name)
		}
	}
	return names
}

// liftBounds returns the calls that change each [compat] which allows none of some releases. A workspace's binds its members.
func (c Commands) liftBounds(to Releases) (calls []string) {
	entry := fmt.Sprintf("%s - %s", to.First, to.last())
	if to.End.IsZero() {
		entry = ">= " + to.First.String()
	}
	for _, project := range slices.Sorted(maps.Keys(c.Bounds)) {
		allowed, isBound := release.Allowed(c.Bounds[project]["CUDA"])
		if !isBound || slices.ContainsFunc(allowed, to.Has) {
			continue
		}
		call := fmt.Sprintf(`Pkg.compat("CUDA", %q)`, entry)
		if project != c.Prefs.Project {
			dir := strings.ReplaceAll(fmt.Sprintf("%q", filepath.Dir(project)), "$", `\$`)
			call = fmt.Sprintf("Pkg.activate(() -> %s, %s)", call, dir)
		}
		calls = append(calls, call)
	}
	return calls
}

// update returns the command that updates one of cudapin's known packages.
func (c Commands) update(name string) string {
	call := fmt.Sprintf("Pkg.update(%q)", name)
	if p := c.Package(name); p != nil && p.Pinned {
		call = fmt.Sprintf("Pkg.free(%q); %s", name, call)
	}
	return c.pkg(call)
}

// pkg is "" if there is no project.
func (c Commands) pkg(calls string) string {
	if c.Prefs.Project == "" {
		return ""
	}
	dir := filepath.Dir(c.Prefs.Project)
	if dir == c.Options.Dir {
		dir = "."
	}
	words, code := []string{cmp.Or(c.Options.Program, "julia")}, "import Pkg; "+calls

	// Another Julia than the one that was checked would write another Manifest.
	julia := release.Parse(c.Prefs.Julia.Version)
	switch channel := c.Options.Env["JULIAUP_CHANNEL"]; {
	case channel != "" && c.Options.Julia == "":
		words = append(words, "+"+channel)
	case !c.hasVersionedManifest(), c.Prefs.Julia.Certainty == prefs.OnPath, c.Options.Program != "":
	case c.HasJuliaup:
		words = append(words, fmt.Sprintf("+1.%d", julia.Minor))
	default:
		code = fmt.Sprintf(`VERSION.minor == %d || error("run this with Julia 1.%[1]d"); %s`, julia.Minor, code)
	}
	return shell.Command(append(words, "--project="+dir, "-e", code)...)
}
