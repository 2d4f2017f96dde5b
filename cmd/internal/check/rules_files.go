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

func fileInvalid(f *Facts) (hits []hit) {
	invalid := f.Config.Invalid
	if err, ok := errors.AsType[*prefs.FileError](f.inventoryErr); ok {
		invalid = append(slices.Clone(invalid), err)
	}
	for _, err := range invalid {
		fix := ""
		if errors.Is(err, prefs.ErrBOM) {
			fix = sed(err.Origin.File, `1s/^\xEF\xBB\xBF//`)
			if err.Origin.File == f.Config.Runtime.Version.Origin.File && filepath.Dir(err.Origin.File) == filepath.Dir(f.Config.Project) {
				fix = cmp.Or(f.setVersion(f.pinned), fix)
			}
		}
		hits = append(hits, one(err.Origin, fix, "%s: %v", f.place(err.Origin), err.Err)...)
	}
	return hits
}

func sed(file, script string) string {
	return shellenv.Command("sed", "-i", "--follow-symlinks", script, file)
}

func prefsIgnored(f *Facts) (hits []hit) {
	for _, s := range f.Config.Skipped {
		fix := ""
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
				fix = `export JULIA_LOAD_PATH="@` + string(os.PathListSeparator) + `$JULIA_LOAD_PATH"`
			}
		case prefs.WrongUUID, prefs.Unreadable:
		}
		if len(s.Values) == 0 {
			hits = append(hits, one(s.Origin, fix, "Julia ignores %s: %s", f.place(s.Origin), s.Reason)...)
		} else {
			hits = append(hits, one(s.Origin, fix, "Julia ignores the CUDA settings at %s: %s", f.place(s.Origin), s.Reason)...)
		}
	}
	return hits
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
func (f *Facts) wouldChange(project string, v prefs.Value) bool {
	c, i := f.Config, intentOf(v)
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

// restate returns the command that writes ignored settings where Julia reads them.
func (f *Facts) restate(s prefs.Skipped) string {
	i, words := intentOf(s.Values...), []string{"set"}
	switch {
	case !i.version.IsZero() && i.local != nil:
		words = append(words, i.version.String(), onOff("local", *i.local))
	case !i.version.IsZero():
		words = append(words, i.version.String())
	case i.local != nil:
		words = append(words, f.localFlags(*i.local)...)
	case i.compat == nil:
		return ""
	}
	if i.compat != nil {
		words = append(words, onOff("compat", *i.compat))
	}
	return f.cudapinIn(s.Project, words...)
}

func onOff(flag string, on bool) string {
	if on {
		return "--" + flag
	}
	return "--no-" + flag
}

func projectMissed(f *Facts) []hit {
	if f.nearby == nil {
		return nil
	}
	there, here, dir := f.nearby.Runtime, f.Config.Runtime, filepath.Dir(f.nearby.Project)
	if there.Version.Value == here.Version.Value && there.Local.Value == here.Local.Value {
		return nil
	}
	at := there.Version.Origin
	if at == here.Version.Origin {
		at = there.Local.Origin
	}
	return one(at, "export JULIA_PROJECT="+shellenv.Command(dir),
		"this julia has no --project and JULIA_PROJECT is not set, so it will not see the pin at %s", f.place(at))
}

// keysShown keeps a whole foreign file, pasted under a CUDA header, from filling the screen.
const keysShown = 20

func keyUnknown(f *Facts) (hits []hit) {
	for _, layer := range f.Config.Layers {
		for _, v := range layer.Values {
			known := []string{"version", "local", "actual_version"}
			if v.Package == prefs.Driver {
				known = []string{"compat"}
			}
			switch {
			case len(hits) == keysShown:
				return hits
			case v.Key == "__clear__":
				if !strings.HasPrefix(v.Text, `["`) && v.Text != "[]" {
					hits = append(hits, one(v.Origin, "", "__clear__ does nothing unless it is a list of strings (%s)", f.place(v.Origin))...)
				}
			case v.Lost:
			case !slices.Contains(known, v.Key):
				hits = append(hits, f.misspelt(layer, v, known))
			case v.Key == "actual_version" && v.Package == prefs.Runtime && f.Config.Runtime.Version.State == prefs.Unset:
				hits = append(hits, one(v.Origin, f.setVersion(guessVersion(v.Text)),
					`actual_version is read only beside version = "local" (%s); the key is "version"`, f.place(v.Origin))...)
			}
		}
	}
	return hits
}

func (f *Facts) misspelt(layer prefs.Layer, v prefs.Value, known []string) hit {
	h := hit{at: v.Origin, message: fmt.Sprintf("nothing reads the key %q of %s (%s)", v.Key, v.Package, f.place(v.Origin))}
	key := strings.ToLower(v.Key[:min(len(v.Key), 64)])
	switch {
	case key == "compat" && v.Package != prefs.Driver:
		h.message += "; it belongs to " + prefs.Driver
		return h
	case (key == "version" || key == "local") && v.Package == prefs.Driver:
		h.message += "; it belongs to " + prefs.Runtime
		return h
	}
	distance := func(real string) int {
		if strings.Contains(key, real) {
			return 1
		}
		return levenshtein.ComputeDistance(key, real)
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	h.message += fmt.Sprintf("; the nearest real key is %q", nearest)
	taken := slices.ContainsFunc(layer.Values, func(w prefs.Value) bool {
		return w.Package == v.Package && w.Key == nearest && w.Origin.File == v.Origin.File
	})
	if distance(nearest) <= 2 && !taken && strings.Trim(strings.ToLower(v.Key), "abcdefghijklmnopqrstuvwxyz0123456789_-") == "" {
		h.fix = sed(v.Origin.File, fmt.Sprintf(`%ds/\b%s\b/%s/`, v.Origin.Line, v.Key, nearest))
	}
	return h
}

func loadPathDefaults(f *Facts) []hit {
	list, set := f.Prefs.Env["JULIA_LOAD_PATH"]
	if !set {
		return nil
	}
	if list == "" {
		return one(nowhere, "unset JULIA_LOAD_PATH", "JULIA_LOAD_PATH is empty, which leaves out the project and the standard library")
	}
	entries := filepath.SplitList(list)
	has := func(entry string) bool { return slices.Contains(entries, entry) || slices.Contains(entries, "") }
	named := f.Config.ProjectFrom != "default" && f.Config.OnLoadPath()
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
	return one(nowhere, `export JULIA_LOAD_PATH="`+string(os.PathListSeparator)+`$JULIA_LOAD_PATH"`,
		"JULIA_LOAD_PATH=%s leaves out %s; an empty entry brings Julia's defaults", list, wording.List(lacks))
}

func envRetired(f *Facts) (hits []hit) {
	if text := f.env("JULIA_CUDA_VERSION"); text != "" {
		fix := "unset JULIA_CUDA_VERSION"
		if pin := f.setVersion(guessVersion(text)); pin != "" && f.pinned.IsZero() {
			fix = pin + " && " + fix
		}
		hits = one(nowhere, fix, "JULIA_CUDA_VERSION=%s has had no effect since CUDA.jl 4; the version is a preference now", text)
	}
	if text := f.env("JULIA_CUDA_USE_BINARYBUILDER"); text != "" && !f.local {
		fix := "unset JULIA_CUDA_USE_BINARYBUILDER"
		if !guessBool(text) {
			fix = f.setLocal(true)
		}
		hits = append(hits, one(nowhere, fix, "JULIA_CUDA_USE_BINARYBUILDER=%s has had no effect since CUDA.jl 4; local mode is a preference now", text)...)
	}
	return hits
}
