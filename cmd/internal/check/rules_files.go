package check

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/cudapin/cudapin/cmd/internal/shellenv"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// The rules about where settings stand.

func fileInvalid(f *facts) (findings []Finding) {
	invalid := f.config.Invalid
	if err, ok := errors.AsType[*prefs.FileError](f.inventoryErr); ok {
		invalid = append(slices.Clone(invalid), err)
	}
	for _, err := range invalid {
		var fix Fix
		if errors.Is(err, prefs.ErrBOM) {
			fix = sed(err.Origin.File, `1s/^\xEF\xBB\xBF//`)
			if err.Origin.File == f.config.Runtime.Version.Origin.File && filepath.Dir(err.Origin.File) == filepath.Dir(f.config.Project) {
				fix = cmp.Or(f.setVersion(f.pinned), fix)
			}
		}
		findings = append(findings, one(err.Origin, fix, "%s: %v", f.fileLine(err.Origin), err.Err)...)
	}
	return findings
}

func sed(file, script string) Fix {
	return Fix{Manual: shellenv.Command("sed", "-i", "--follow-symlinks", script, file)}
}

func prefsIgnored(f *facts) (findings []Finding) {
	for _, s := range f.config.Skipped {
		var fix Fix
		switch s.Cause {
		case prefs.WrongTable, prefs.HiddenFile, prefs.HiddenEnvironment:
			if !slices.ContainsFunc(s.Values, func(v prefs.Value) bool { return f.wouldChange(s.Project, v) }) {
				continue
			}
			fix = f.restate(s)
		case prefs.NotListed:
			fix = f.restate(s)
		case prefs.OffLoadPath:
			if s.Project != "" {
				fix.Manual = `export JULIA_LOAD_PATH="@` + string(os.PathListSeparator) + `$JULIA_LOAD_PATH"`
			}
		case prefs.WrongUUID, prefs.Unreadable:
		}
		if len(s.Values) == 0 {
			findings = append(findings, one(s.Origin, fix, "Julia ignores %s: %s", f.fileLine(s.Origin), s.Reason)...)
		} else {
			findings = append(findings, one(s.Origin, fix, "Julia ignores the CUDA settings at %s: %s", f.fileLine(s.Origin), s.Reason)...)
		}
	}
	return findings
}

// intent is what the writer of some values had in mind, as far as it can be guessed.
type intent struct {
	version       detect.Version
	local, compat *bool
}

func intentOf(values ...prefs.Value) (i intent) {
	for _, v := range slices.Backward(values) {
		switch {
		case v.Key == "version" && v.Text == `"local"`:
			i.local = cmp.Or(i.local, new(true))
		case v.Key == "version" || v.Key == "actual_version":
			i.version = cmp.Or(guessVersion(v.Text), i.version)
		case v.Key == "local" || v.Key == "local_toolkit":
			i.local = new(guessBool(v.Text))
		case v.Key == "compat":
			i.compat = new(guessBool(v.Text))
		}
	}
	return i
}

// guessVersion reads 12.4 out of 12.4, " 12.4 ", "12,4" or "cuda-12.4.1.2".
func guessVersion(text string) detect.Version {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	v, err := prefs.ParseVersion(strings.Join(numbers[:min(2, len(numbers))], "."))
	if err != nil || v.Major < 8 || v.Major > 99 {
		return detect.Version{}
	}
	return detect.Version(v)
}

func guessBool(text string) bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(strings.Trim(text, `" `)))
}

// wouldChange reports whether a value would alter the pin if Julia read it in the given project.
func (f *facts) wouldChange(project string, v prefs.Value) bool {
	c, i := f.config, intentOf(v)
	pin := c.Runtime
	if v.Package == prefs.Compiler {
		pin = c.Compiler
	}
	layer := func(file string) int {
		return slices.IndexFunc(c.Layers, func(l prefs.Layer) bool { return l.Exists && filepath.Dir(l.Path) == filepath.Dir(file) })
	}
	open := func(winner prefs.Origin) bool { return winner.File == "" || layer(winner.File) >= layer(project) }
	return !i.version.IsZero() && i.version != detect.Version(pin.Version.Value) && open(pin.Version.Origin) ||
		i.local != nil && *i.local != pin.Local.Value && open(pin.Local.Origin) ||
		i.compat != nil && (c.Compat.State != prefs.Set || *i.compat != c.Compat.Value) && open(c.Compat.Origin)
}

// restate proposes to write ignored settings where Julia reads them.
func (f *facts) restate(skipped prefs.Skipped) Fix {
	meant := intentOf(skipped.Values...)
	change := &prefs.Change{}
	switch {
	case !meant.version.IsZero():
		change.Version = new(prefs.Version(meant.version))
		change.Local = meant.local
	case meant.local != nil:
		change = f.setMode(*meant.local).Pin
	case meant.compat == nil:
		return Fix{}
	}
	change.Compat = meant.compat
	if skipped.Project == f.config.Project {
		return Fix{Pin: change}
	}
	return Fix{Pin: change, Project: skipped.Project}
}

func projectMissed(f *facts) []Finding {
	if f.project.Expected == nil {
		return nil
	}
	there, here, dir := f.project.Expected.Runtime, f.config.Runtime, filepath.Dir(f.project.Expected.Project)
	if there.Version.Value == here.Version.Value && there.Local.Value == here.Local.Value {
		return nil
	}
	at := there.Version.Origin
	if at == here.Version.Origin {
		at = there.Local.Origin
	}
	return one(at, Fix{Manual: "export JULIA_PROJECT=" + shellenv.Command(dir)},
		"this julia has no --project and JULIA_PROJECT is not set, so it will not see the pin at %s", f.fileLine(at))
}

// keysShown keeps a whole foreign file, pasted under a CUDA header, from filling the screen.
const keysShown = 20

func keyUnknown(f *facts) (findings []Finding) {
	for _, layer := range f.config.Layers {
		for _, v := range layer.Values {
			known := []string{"version", "local", "actual_version"}
			if v.Package == prefs.Driver {
				known = []string{"compat"}
			}
			switch {
			case len(findings) == keysShown:
				return findings
			case v.Key == "__clear__":
				if !strings.HasPrefix(v.Text, `["`) && v.Text != "[]" {
					findings = append(findings, one(v.Origin, Fix{}, "__clear__ does nothing unless it is a list of strings (%s)", f.fileLine(v.Origin))...)
				}
			case v.Lost:
			case !slices.Contains(known, v.Key):
				findings = append(findings, f.misspelt(layer, v, known))
			case v.Key == "actual_version" && v.Package == prefs.Runtime && f.config.Runtime.Version.State == prefs.Unset:
				findings = append(findings, one(v.Origin, f.setVersion(guessVersion(v.Text)),
					`actual_version is read only beside version = "local" (%s); the key is "version"`, f.fileLine(v.Origin))...)
			}
		}
	}
	return findings
}

func (f *facts) misspelt(layer prefs.Layer, v prefs.Value, known []string) Finding {
	h := Finding{At: v.Origin, Message: fmt.Sprintf("nothing reads the key %q of %s (%s)", v.Key, v.Package, f.fileLine(v.Origin))}
	key := strings.ToLower(v.Key[:min(len(v.Key), 64)])
	switch {
	case key == "compat" && v.Package != prefs.Driver:
		h.Message += "; it belongs to " + prefs.Driver
		return h
	case (key == "version" || key == "local") && v.Package == prefs.Driver:
		h.Message += "; it belongs to " + prefs.Runtime
		return h
	}
	distance := func(real string) int {
		if strings.Contains(key, real) {
			return 1
		}
		return levenshtein.ComputeDistance(key, real)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	h.Message += fmt.Sprintf("; the nearest real key is %q", nearest)
	taken := slices.ContainsFunc(layer.Values, func(w prefs.Value) bool {
		return w.Package == v.Package && w.Key == nearest && w.Origin.File == v.Origin.File
	})
	if distance(nearest) <= 2 && !taken && strings.Trim(strings.ToLower(v.Key), "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
		h.Fix = sed(v.Origin.File, fmt.Sprintf(`%ds/\b%s\b/%s/`, v.Origin.Line, v.Key, nearest))
	}
	return h
}

func loadPathDefaults(f *facts) []Finding {
	list, set := f.project.opts.Env["JULIA_LOAD_PATH"]
	if !set {
		return nil
	}
	if list == "" {
		return one(nowhere, Fix{Manual: "unset JULIA_LOAD_PATH"}, "JULIA_LOAD_PATH is empty, which leaves out the project and the standard library")
	}
	entries := filepath.SplitList(list)
	has := func(entry string) bool { return slices.Contains(entries, entry) || slices.Contains(entries, "") }
	named := f.config.ProjectFrom != "default" && f.config.OnLoadPath()
	var lacks []string
	if !has("@") && !has("@.") && !named {
		lacks = append(lacks, "the project")
	}
	if !has("@stdlib") {
		lacks = append(lacks, "the standard library")
	}
	if len(lacks) == 0 {
		return nil
	}
	return one(nowhere, Fix{Manual: `export JULIA_LOAD_PATH="` + string(os.PathListSeparator) + `$JULIA_LOAD_PATH"`},
		"JULIA_LOAD_PATH=%s leaves out %s; an empty entry brings Julia's defaults", list, wording.List(lacks))
}

func envRetired(f *facts) (findings []Finding) {
	if text := f.node.env("JULIA_CUDA_VERSION"); text != "" {
		fix := Fix{Env: unset("JULIA_CUDA_VERSION")}
		if f.pinned.IsZero() {
			fix.Pin = f.setVersion(guessVersion(text)).Pin
		}
		findings = one(nowhere, fix, "JULIA_CUDA_VERSION=%s has had no effect since CUDA.jl 4; the version is a preference now", text)
	}
	if text := f.node.env("JULIA_CUDA_USE_BINARYBUILDER"); text != "" && !f.localMode {
		fix := Fix{Env: unset("JULIA_CUDA_USE_BINARYBUILDER")}
		if !guessBool(text) {
			fix = f.setMode(true)
		}
		findings = append(findings, one(nowhere, fix, "JULIA_CUDA_USE_BINARYBUILDER=%s has had no effect since CUDA.jl 4; local mode is a preference now", text)...)
	}
	return findings
}
