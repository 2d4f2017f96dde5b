package check

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// intent is what the writer of some values had in mind, as far as it can be guessed.
type intent struct {
	version       cuda.Version
	local, compat *bool
}

// intentOf reads values, of which the first is the strongest.
func intentOf(values ...prefs.Value) intent {
	var meant intent
	for _, value := range slices.Backward(values) {
		switch {
		case value.Key == "version" && value.Text == `"local"`:
			meant.local = cmp.Or(meant.local, new(true))
		case value.Key == "version" || value.Key == "actual_version":
			meant.version = cmp.Or(guessVersion(value.Text), meant.version)
		case value.Key == "local" || value.Key == "local_toolkit":
			meant.local = new(guessBool(value.Text))
		case value.Key == "compat":
			meant.compat = new(guessBool(value.Text))
		}
	}
	return meant
}

// meantBy returns what some dead values would have the pin be. The compiler is
// to follow the runtime, so its values only fill in a version that the runtime lacks.
func (p *Pass) meantBy(values ...prefs.Value) intent {
	var ofCompiler, ofOthers []prefs.Value
	for _, value := range values {
		if value.Package == prefs.Compiler {
			ofCompiler = append(ofCompiler, value)
		} else {
			ofOthers = append(ofOthers, value)
		}
	}
	meant := intentOf(ofOthers...)
	if len(ofCompiler) > 0 {
		meant.version = cmp.Or(meant.version, p.Pin.Written, intentOf(ofCompiler...).version)
	}
	if len(ofCompiler) > 0 && meant.version.IsZero() {
		meant.local = cmp.Or(meant.local, &p.Config.Runtime.Local.Value)
	}
	return meant
}

// contradictsPinIn reports whether an intent goes against a setting that Julia reads in a project's own files.
func (p *Pass) contradictsPinIn(project string, meant intent) bool {
	pin := p.Config.Runtime
	isOwn := func(state prefs.State, origin prefs.Origin) bool {
		return state == prefs.Set && filepath.Dir(origin.File) == filepath.Dir(project)
	}
	otherVersion := !meant.version.IsZero() && meant.version != p.Pin.Written && isOwn(pin.Version.State, pin.Version.Origin)
	otherMode := meant.local != nil && *meant.local != pin.Local.Value && isOwn(pin.Local.State, pin.Local.Origin)
	return otherVersion || otherMode
}

// guessVersion reads 12.4 out of 12.4, " 12.4 ", "12,4" or "cuda-12.4.1.2".
func guessVersion(text string) cuda.Version {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	version, err := prefs.ParseVersion(strings.Join(numbers[:min(2, len(numbers))], "."))
	if err != nil || version.Major < 8 || version.Major > 99 {
		return cuda.Version{}
	}
	return version
}

func guessBool(text string) bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(strings.Trim(text, `" `)))
}

// change returns what would put an intent into the project's preferences, or nil if it is empty.
func (p *Pass) change(meant intent) *prefs.Change {
	change := &prefs.Change{}
	switch {
	case !meant.version.IsZero():
		change.Version = new(meant.version)
		change.Local = meant.local
	case meant.local != nil:
		change = p.setMode(*meant.local)
	case meant.compat == nil:
		return nil
	}
	change.Compat = meant.compat
	return change
}
