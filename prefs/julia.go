package prefs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/cudapin/cudapin/prefs/internal/safefile"
)

// Julia says whose rules were applied.
type Julia struct {
	// Version is X.Y or X.Y.Z.
	Version string `json:"version"`
	// From is "--julia"; "assumed", for the newest rules known; or the file or
	// directory that told the version: an installation's header, juliaup's
	// settings, the Manifest or a depot's environment, tried in that order.
	From string `json:"from"`
}

// JuliaAssumed is [Julia.From] where nothing told the version.
const JuliaAssumed = "assumed"

// The oldest and newest Julia 1.x whose rules are known.
const (
	oldestMinor = 10
	newestMinor = 12
)

type installation struct {
	major, minor, patch int // patch is -1 if unknown
	from                string
	root                string // the install tree, if known
}

func (j *installation) atLeast(minor, patch int) bool {
	return j.major > 1 || j.minor > minor || j.minor == minor && (j.patch < 0 || j.patch >= patch)
}

func (j *installation) report() Julia {
	version := fmt.Sprintf("%d.%d", j.major, j.minor)
	if j.patch >= 0 {
		version += "." + strconv.Itoa(j.patch)
	}
	return Julia{version, j.from}
}

// take adopts a version, if text is one.
func (j *installation) take(text, from string) bool {
	version, err := semver.NewVersion(text)
	if err != nil || !strings.Contains(text, ".") {
		return false
	}
	j.major, j.minor, j.patch, j.from = int(version.Major()), int(version.Minor()), int(version.Patch()), from
	if strings.Count(text, ".") == 1 {
		j.patch = -1
	}
	return true
}

func (v *view) findJulia(project string) error {
	if text := v.opts.Julia; text != "" {
		if !v.julia.take(text, "--julia") || v.julia.major < 1 || !v.julia.atLeast(oldestMinor, 0) {
			return fmt.Errorf("%q is not a Julia version from 1.%d on, such as 1.%d", text, oldestMinor, newestMinor)
		}
		return nil
	}
	if !v.juliaFromProgram() && !v.juliaFromManifest(project) && !v.juliaFromDepots() {
		v.julia = installation{major: 1, minor: newestMinor, patch: -1, from: JuliaAssumed}
	}
	return nil
}

func (v *view) juliaFromProgram() bool {
	program := v.which(cmp.Or(v.opts.Program, "julia"))
	if program == "" {
		return false
	}
	// Resolving takes a call for each directory, so it waits until it is needed.
	if !v.files.at(program).link && v.juliaFromTree(program) {
		return true
	}
	program, err := filepath.EvalSymlinks(program)
	if err != nil {
		return false
	}
	if v.juliaFromTree(program) {
		return true
	}
	launcher := strings.HasPrefix(filepath.Base(program), "julialauncher") ||
		v.files.first(filepath.Dir(program), []string{"juliaup", "juliaup.exe"}) != nil
	return launcher && v.juliaFromJuliaup()
}

func (v *view) juliaFromTree(program string) bool {
	root := filepath.Dir(filepath.Dir(program))
	header := filepath.Join(root, "include", "julia", "julia_version.h")
	_, rest, _ := strings.Cut(string(v.slurp(header)), `JULIA_VERSION_STRING "`)
	text, _, _ := strings.Cut(rest, `"`)
	// Distributions move the headers to another package.
	if !v.julia.take(text, header) && !v.juliaFromNames(filepath.Join(root, "share", "julia", "stdlib"), "v", "") {
		return false
	}
	v.julia.root = root
	return true
}

func (v *view) which(name string) string {
	if filepath.Base(name) != name {
		return v.abs(name)
	}
	if runtime.GOOS == "windows" {
		name = strings.TrimSuffix(name, ".exe") + ".exe"
	}
	for _, dir := range splitList(v.opts.Env["PATH"]) {
		f := v.files.at(v.abs(filepath.Join(dir, name)))
		if f.isFile() && (f.info.Mode()&0o111 != 0 || runtime.GOOS == "windows") {
			return f.path
		}
	}
	return ""
}

// slurp returns a small file's content, or nil: these files are only hints.
func (v *view) slurp(path string) []byte {
	f := v.files.at(path)
	if !f.isFile() {
		return nil
	}
	data, _ := safefile.Read(path, f.info, projectLimit)
	return data
}

func (v *view) juliaFromJuliaup() bool {
	dir := filepath.Join(cmp.Or(v.opts.Env["JULIAUP_DEPOT_PATH"], filepath.Join(v.home(), ".julia")), "juliaup")
	path := v.abs(filepath.Join(dir, "juliaup.json"))
	var settings struct {
		Default           string
		Overrides         []struct{ Path, Channel string }
		InstalledChannels map[string]struct{ Version, Target string }
	}
	if json.Unmarshal(v.slurp(path), &settings) != nil {
		return false
	}
	name, longest := settings.Default, 0
	for _, o := range settings.Overrides {
		if rel, err := filepath.Rel(o.Path, v.opts.Dir); err == nil && filepath.IsLocal(rel) && len(o.Path) > longest {
			name, longest = o.Channel, len(o.Path)
		}
	}
	channel := settings.InstalledChannels[cmp.Or(v.opts.Env["JULIAUP_CHANNEL"], name)]
	if channel.Target != "" {
		channel = settings.InstalledChannels[channel.Target]
	}
	version, _, _ := strings.Cut(channel.Version, "+")
	return v.julia.take(version, path)
}

func (v *view) juliaFromManifest(project string) bool {
	if project == "" {
		return false
	}
	dir := filepath.Dir(project)
	if f := v.files.first(dir, manifestNames); f != nil {
		return v.julia.take(f.root(manifestLimit).Get("julia_version").Str(), f.path)
	}
	return v.juliaFromNames(dir, "Manifest-v", ".toml")
}

func (v *view) juliaFromDepots() bool {
	for _, depot := range v.depotPath() {
		if v.juliaFromNames(filepath.Join(depot, "environments"), "v", "") {
			return true
		}
	}
	return false
}

// juliaFromNames takes the newest version that an entry of dir is named after.
func (v *view) juliaFromNames(dir, prefix, suffix string) bool {
	entries, _ := os.ReadDir(dir)
	var newest installation
	for _, e := range entries {
		var j installation
		text, ok := strings.CutPrefix(e.Name(), prefix)
		if ok && j.take(strings.TrimSuffix(text, suffix), filepath.Join(dir, e.Name())) && j.major == 1 && j.minor > newest.minor {
			newest = j
		}
	}
	if newest.from != "" {
		v.julia = newest
	}
	return newest.from != ""
}
