package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// intent is what the writer of some values had in mind, as far as it can be guessed.
type intent struct {
	version       detect.Version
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

// guessVersion reads 12.4 out of 12.4, " 12.4 ", "12,4" or "cuda-12.4.1.2".
func guessVersion(text string) detect.Version {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	version, err := prefs.ParseVersion(strings.Join(numbers[:min(2, len(numbers))], "."))
	if err != nil || version.Major < 8 || version.Major > 99 {
		return detect.Version{}
	}
	return detect.Version(version)
}

func guessBool(text string) bool {
	return slices.Contains([]string{"true", "t", "yes", "y", "on", "1"}, strings.ToLower(strings.Trim(text, `" `)))
}

// write proposes to put an intent into the project's preferences.
func (f *facts) write(meant intent) Fix {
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
	return Fix{Pin: change}
}
