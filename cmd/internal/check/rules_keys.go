package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/prefs"
)

// The rule about keys that nothing reads.

// keysShown keeps a whole foreign file, pasted under a CUDA header, from filling the screen.
const keysShown = 20

func keyUnknown(p *Pass) {
	limit := len(p.findings) + keysShown
	for _, layer := range p.Config.Layers {
		for _, value := range layer.Values {
			if len(p.findings) < limit {
				p.checkKey(layer, value)
			}
		}
	}
}

func realKeysOf(pkg string) []string {
	if pkg == prefs.Driver {
		return []string{"compat"}
	}
	return []string{"version", "local", "actual_version"}
}

func (p *Pass) checkKey(layer prefs.Layer, value prefs.Value) {
	report := func(fix Fix, format string, args ...any) {
		subject := value.File + ": " + value.Package + "." + value.Key
		corrected, isSlip := correctKey(value, nil)
		isLeftover := isSlip && corrected.Key != value.Key && p.restates(corrected)
		p.Report(Finding{Effect: riskIf(!isLeftover), Subject: subject, At: value.Origin, Fix: fix}, format, args...)
	}
	switch {
	case value.Key == "__clear__":
		if !strings.HasPrefix(value.Text, `["`) && value.Text != "[]" {
			report(Fix{}, "__clear__ does nothing unless it is a list of strings")
		}
	case value.Lost:
	case strings.HasSuffix(value.Key, "_path"): // JLLWrappers reads one for each product, such as libcublas_path.
	case !slices.Contains(realKeysOf(value.Package), value.Key):
		report(p.respell(layer, value), "nothing reads the key %q of %s", value.Key, value.Package)
	case value.Key == "compat" && !p.DriverJLL.ReadsCompat:
		report(Fix{Advice: "it takes only the variable " + predict.CompatVariable}, "%s %s does not read compat", prefs.Driver, p.Releases.Versions.Driver)
	case value.Key == "actual_version" && value.Package == prefs.Runtime && p.Config.Runtime.Version.State == prefs.Unset:
		report(Fix{Edit: p.setVersion(guessVersion(value.Text)), Advice: `the key is "version"`}, `actual_version is read only beside version = "local"`)
	}
}

// restates reports whether a value asks for the version or the mode that is in effect.
func (p *Pass) restates(value prefs.Value) bool {
	meant := intentOf(value)
	return (meant.version == p.Pin.Written && !meant.version.IsZero()) || (meant.local != nil && *meant.local == p.Pin.Local)
}

// keyOwners names the package that reads a key, for one that stands in another's table.
var keyOwners = map[string]string{
	"compat":         prefs.Driver,
	"version":        prefs.Runtime,
	"local":          prefs.Runtime,
	"local_compiler": "CUDA, or from 6.1 on to CUDACore",
}

// otherSpellings are names that people give the real keys. local_toolkit is the keyword of CUDA.set_runtime_version!.
var otherSpellings = []string{"local_toolkit", "use_local", "cuda_version", "toolkit_version", "runtime_version"}

// respell names the key that may have been meant, and proposes it where that is plain.
func (p *Pass) respell(layer prefs.Layer, value prefs.Value) Fix {
	key := foldedKey(value)
	if owner, known := keyOwners[key]; known && !slices.Contains(realKeysOf(value.Package), key) {
		return Fix{Advice: "it belongs to " + owner}
	}
	fix := Fix{Advice: fmt.Sprintf("the nearest real key is %q", nearestKey(value))}
	corrected, isSlip := correctKey(value, layer.Values)
	if change := p.change(p.meantBy(corrected)); change != nil && isSlip && layer.Path == p.Config.Project {
		change.DropKeys = []string{value.Key}
		fix.Edit = change
	}
	return fix
}

// foldedKey is short enough for an edit distance.
func foldedKey(value prefs.Value) string { return strings.ToLower(value.Key[:min(len(value.Key), 64)]) }

func nearestKey(value prefs.Value) string {
	key := foldedKey(value)
	distance := func(realKey string) int {
		if strings.Contains(key, realKey) {
			return 1
		}
		return levenshtein.ComputeDistance(key, realKey)
	}
	return slices.MinFunc(realKeysOf(value.Package), func(a, b string) int { return distance(a) - distance(b) })
}

// correctKey returns a value under the real key that it was plainly meant for, unless one of its neighbours has that key.
func correctKey(value prefs.Value, neighbours []prefs.Value) (corrected prefs.Value, isSlip bool) {
	key, nearest := foldedKey(value), nearestKey(value)
	isTaken := slices.ContainsFunc(neighbours, func(other prefs.Value) bool { return other.Package == value.Package && other.Key == nearest })
	// A key that only contains a real one, such as driver_version, may mean something else.
	isNear := levenshtein.ComputeDistance(key, nearest) <= 2 || slices.Contains(otherSpellings, key)
	fitsKey := nearest == "version" || nearest == "actual_version" || isBoolean(value.Text)
	if isTaken || !isNear || !fitsKey {
		return value, false
	}
	value.Key = nearest
	return value, true
}

// isBoolean reports whether a value was meant as yes or no, and so loses nothing when it is written as one.
func isBoolean(text string) bool {
	return guessBool(text) || slices.Contains([]string{"false", "f", "no", "n", "off", "0"}, strings.ToLower(strings.Trim(text, `" `)))
}
