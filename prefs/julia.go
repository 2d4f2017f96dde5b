package prefs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Julia says whose rules were applied.
type Julia struct {
	// Version is X.Y or X.Y.Z.
	Version string `json:"version"`
	// From is "--julia"; "assumed", for the newest rules known; or the file or
	// directory that gave the version: an installation's header, juliaup's
	// settings, the Manifest or a depot's environment, tried in that order.
	From string `json:"from"`
	// Certainty says how sure it is that this Julia will run the project.
	Certainty Certainty `json:"-"`
}

// Certainty says how a Julia's version came to be known.
type Certainty int

// The degrees of certainty.
const (
	Guessed Certainty = iota // from a Manifest or a depot, or from nothing
	OnPath
	Named // by --julia, or as the program that will be started
)

// JuliaAssumed is [Julia.From] where the version could not be found.
const JuliaAssumed = "assumed"

// The oldest and newest Julia 1.x whose rules are known.
const (
	oldestMinor = 10
	newestMinor = 12
)

const unknownPatch = -1

// installation is one Julia. The zero value stands for one that was not found.
type installation struct {
	major, minor, patch int
	// from is the source of the version; see [Julia.From].
	from string
	// root is the directory that holds its bin and share, or "" if that is not known.
	root      string
	certainty Certainty
}

func assumedJulia(minor int) installation {
	return installation{major: 1, minor: minor, patch: unknownPatch, from: JuliaAssumed}
}

// parseJulia reads X.Y or X.Y.Z. For other text it returns a Julia that was not found.
func parseJulia(text, from string) installation {
	if !strings.Contains(text, ".") {
		return installation{}
	}
	version, err := semver.NewVersion(text)
	if err != nil {
		return installation{}
	}
	julia := installation{
		major: int(version.Major()),
		minor: int(version.Minor()),
		patch: int(version.Patch()),
		from:  from,
	}
	if strings.Count(text, ".") == 1 {
		julia.patch = unknownPatch
	}
	return julia
}

func (j installation) isFound() bool { return j.from != "" }

// atLeast compares j with Julia 1.minor.patch. An unknown patch counts as the latest.
func (j installation) atLeast(minor, patch int) bool {
	switch {
	case j.major != 1:
		return j.major > 1
	case j.minor != minor:
		return j.minor > minor
	}
	return j.patch == unknownPatch || j.patch >= patch
}

func (j installation) report() Julia {
	version := strconv.Itoa(j.major) + "." + strconv.Itoa(j.minor)
	if j.patch != unknownPatch {
		version += "." + strconv.Itoa(j.patch)
	}
	return Julia{Version: version, From: j.from, Certainty: j.certainty}
}

// findJulia sets v.julia. The project file may be "".
func (v *view) findJulia(project string) error {
	switch text := v.opts.Julia; {
	case text != "":
		v.julia = parseJulia(text, "--julia")
		v.julia.certainty = Named
		if !v.julia.atLeast(oldestMinor, 0) {
			return fmt.Errorf("%q is not a Julia version from 1.%d on, such as 1.%d", text, oldestMinor, newestMinor)
		}
	case v.opts.JuliaOfManifest:
		v.julia = v.juliaOfProject(project)
	default:
		v.julia = v.guessJulia(project)
	}
	return nil
}

// guessJulia returns the Julia that the user is most likely to start.
func (v *view) guessJulia(project string) installation {
	if julia := v.juliaFromProgram(project); julia.isFound() {
		julia.certainty = OnPath
		if v.opts.Program != "" {
			julia.certainty = Named
		}
		return julia
	}
	if julia := v.juliaFromManifest(project); julia.isFound() {
		return julia
	}
	for _, depot := range v.depotPath() {
		if julia := newestJuliaIn(filepath.Join(depot, "environments"), "v", ""); julia.isFound() {
			return julia
		}
	}
	return assumedJulia(newestMinor)
}

// juliaOfProject relies on the project's files alone; see [Options.JuliaOfManifest].
func (v *view) juliaOfProject(project string) installation {
	julia := v.juliaFromManifest(project)
	if !julia.isFound() && project != "" {
		julia = v.juliaOfWorkspace(project)
	}
	if !julia.atLeast(oldestMinor, 0) {
		return assumedJulia(oldestMinor)
	}
	return julia
}

// juliaOfWorkspace returns the Julia of the Manifest that a project shares with its workspace.
func (v *view) juliaOfWorkspace(project string) installation {
	// Only the newest Julia knows workspaces.
	newest := *v
	newest.julia = assumedJulia(newestMinor)
	workspaces := newest.resolver().workspaces(project)
	if len(workspaces) == 0 {
		return installation{}
	}
	outermost := workspaces[len(workspaces)-1]
	return v.juliaFromManifest(outermost.path)
}

// juliaFromManifest returns the Julia that wrote a project's Manifest. If all
// its Manifests are named after versions, it returns the newest of those.
func (v *view) juliaFromManifest(project string) installation {
	if project == "" {
		return installation{}
	}
	dir := filepath.Dir(project)
	f := v.files.first(dir, manifestNames)
	if v.files.at(project).isFile() {
		f = cmp.Or(v.namedManifest(project), f)
	}
	if f != nil {
		return parseJulia(f.asManifest().julia, f.path)
	}
	return cmp.Or(newestJuliaIn(dir, "Manifest-v", ".toml"), newestJuliaIn(dir, "JuliaManifest-v", ".toml"))
}

// newestJuliaIn returns the newest Julia 1.x that an entry of dir is named after.
func newestJuliaIn(dir, prefix, suffix string) installation {
	entries, _ := os.ReadDir(dir)
	var newest installation
	for _, entry := range entries {
		text, hasPrefix := strings.CutPrefix(entry.Name(), prefix)
		text, hasSuffix := strings.CutSuffix(text, suffix)
		if !hasPrefix || !hasSuffix {
			continue
		}
		julia := parseJulia(text, filepath.Join(dir, entry.Name()))
		if julia.major == 1 && julia.minor > newest.minor {
			newest = julia
		}
	}
	return newest
}
