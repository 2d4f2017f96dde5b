package check

import (
	"slices"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
)

// Schema is the version of every JSON object that cudapin prints.
const Schema = 1

// Report is the outcome of a check. In its JSON whatever is unknown is null. It
// is kept short, since srun passes on lines whole only up to 1024 bytes.
type Report struct {
	Schema   int       `json:"schema"`
	Host     *string   `json:"host"`
	OK       bool      `json:"ok"`
	Runtime  Pin       `json:"runtime"`
	Compiler Pin       `json:"compiler"`
	Compat   *bool     `json:"compat"`
	Toolkit  *Toolkit  `json:"toolkit"`
	Driver   *Driver   `json:"driver"`
	Findings []Finding `json:"findings"`
}

// Pin is one package's preferences. Version is never a detected value.
type Pin struct {
	Version *string                 `json:"version"`
	Local   bool                    `json:"local"`
	Origins map[string]prefs.Origin `json:"origins"`
}

// Toolkit is a [detect.Toolkit] as reported.
type Toolkit struct {
	Root        string  `json:"root"`
	Version     *string `json:"version"`
	VersionFrom *string `json:"version_from"`
	FoundVia    string  `json:"found_via"`
	Libcudart   *string `json:"libcudart"`
}

// Driver is a [detect.Driver] as reported.
type Driver struct {
	Version *string  `json:"version"`
	CUDA    *string  `json:"cuda"`
	Path    *string  `json:"path"`
	GPUs    []string `json:"gpus"`
	Stub    bool     `json:"stub"`
}

// Severity says whether a finding fails a check.
type Severity string

// An Error always fails a check, a Warning under --strict, and a Note never.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	File     *string  `json:"file"`
	Line     *int     `json:"line"`
	// Fix is a command for sh after which the finding is gone.
	Fix *string `json:"fix"`
}

// Report runs the rules.
func (f *Facts) Report() *Report {
	c := f.Config
	r := &Report{Schema: Schema, Host: Known(f.Host), OK: true, Runtime: PinOf(c.Runtime), Compiler: PinOf(c.Compiler),
		Toolkit: ToolkitOf(f.Toolkit), Driver: DriverOf(f.node()), Findings: []Finding{}}
	if c.Compat.State == prefs.Set {
		r.Compat = &c.Compat.Value
	}
	for _, rule := range Rules {
		// While Julia cannot read a file, what the pin is cannot be known.
		if slices.Contains(f.Ignore, rule.Code) || len(c.Invalid) > 0 && !rule.pinless {
			continue
		}
		for _, h := range rule.find(f) {
			if h.severity == "" {
				h.severity = rule.Severity
			}
			r.Findings = append(r.Findings, Finding{rule.Code, h.severity, h.message, Known(h.at.File), Known(h.at.Line), Known(h.fix)})
			r.OK = r.OK && (h.severity == Note || h.severity == Warning && !f.Strict)
		}
	}
	return r
}

// Known returns nil for the zero value, which JSON then shows as null.
func Known[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func versionText(v detect.Version) *string {
	if v.IsZero() {
		return nil
	}
	return Known(v.String())
}

// PinOf reports a pin. A compiler that follows the runtime has no origins of its own.
func PinOf(p prefs.Pin) Pin {
	pin := Pin{Local: p.Local.Value, Origins: map[string]prefs.Origin{}}
	if p.Version.State == prefs.Set {
		pin.Version = Known(p.Version.Value.String())
	}
	for key, origin := range map[string]prefs.Origin{"version": p.Version.Origin, "local": p.Local.Origin} {
		if origin.File != "" && !p.Follows {
			pin.Origins[key] = origin
		}
	}
	return pin
}

// ToolkitOf reports a toolkit, which may be nil.
func ToolkitOf(t *detect.Toolkit) *Toolkit {
	if t == nil {
		return nil
	}
	return &Toolkit{t.Root, versionText(t.Version), Known(t.VersionFrom), t.FoundVia, Known(t.Libcudart)}
}

// DriverOf reports a driver, which may be nil.
func DriverOf(d *detect.Driver) *Driver {
	if d == nil {
		return nil
	}
	r := &Driver{Version: Known(d.Version), CUDA: versionText(d.CUDA), Path: Known(d.Path), Stub: d.Stub}
	if d.GPUs != nil {
		r.GPUs = []string{}
	}
	for _, gpu := range d.GPUs {
		r.GPUs = append(r.GPUs, gpu.String())
	}
	return r
}
