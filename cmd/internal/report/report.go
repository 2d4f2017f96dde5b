// Package report says what a check comes to under the user's flags, and holds
// the JSON shapes that several commands share. Whatever is unknown is null.
//
// Start with [Explain], or with [Sum] where no plan is needed.
package report

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Schema is the version of every JSON object that cudapin prints.
const Schema = 1

// Report is the result of a check. It is kept short, because srun passes a
// line on in one piece only up to 1024 bytes.
type Report struct {
	Schema  int     `json:"schema"`
	Host    *string `json:"host"`
	OK      bool    `json:"ok"`
	Verdict Verdict `json:"verdict"`
	// Project is the project file.
	Project *string `json:"project"`
	// Packages gives the Manifest's versions of CUDA.jl's own packages and JLLs.
	Packages map[string]string `json:"packages"`
	Outcome  *Outcome          `json:"outcome"`
	Runtime  Pin               `json:"runtime"`
	Compiler Pin               `json:"compiler"`
	Compat   *bool             `json:"compat"`
	Toolkit  *Toolkit          `json:"toolkit"`
	Driver   *Driver           `json:"driver"`
	Caches   []Cache           `json:"caches"`
	Diagnosis
	// Unchecked says what could not be checked.
	Unchecked []string `json:"unchecked"`
	// Nodes is there only when node types are taken.
	Nodes []Node `json:"nodes,omitempty"`
}

// Diagnosis is what is wrong with a project, and what to do about it.
type Diagnosis struct {
	Findings []Finding `json:"findings"`
	// Plan lists the commands for sh that fix the findings, in order.
	Plan []string `json:"plan"`
	// Advice is there only where the plan is not enough, and says what would be.
	Advice string `json:"advice,omitempty"`
}

// Verdict is what a check comes to.
type Verdict string

// The verdicts.
const (
	Fails   Verdict = "fails"   // there is an error
	NoCUDA  Verdict = "no-cuda" // nothing here uses CUDA
	Works   Verdict = "works"   // there is no error and no warning, and nothing is unchecked
	Unknown Verdict = "unknown" // anything else
)

// Node is the check on one node. Its fixes are steps of the plan for all nodes.
type Node struct {
	Name     string    `json:"name"`
	Verdict  Verdict   `json:"verdict"`
	OK       bool      `json:"ok"`
	Outcome  *Outcome  `json:"outcome"`
	Findings []Finding `json:"findings"`
}

// Outcome is what Julia will use.
type Outcome struct {
	Source  predict.Source  `json:"source"`
	Version *string         `json:"version"`
	Because predict.Because `json:"because"`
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

// Cache is a precompile cache of the runtime's or the compiler's JLL.
type Cache struct {
	Package string `json:"package"`
	File    string `json:"file"`
	// Version is the cuda tag that the file holds, which may be "none".
	Version *string            `json:"version"`
	Local   *bool              `json:"local"`
	State   predict.CacheState `json:"state"`
}

// Severity says whether a finding fails a check.
type Severity string

// An Error always fails a check, a Warning under --strict, and a Note never.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// SeverityOf names the effect of a finding.
func SeverityOf(effect check.Effect) Severity {
	return map[check.Effect]Severity{check.Fails: Error, check.Risk: Warning, check.Note: Note}[effect]
}

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Code     string   `json:"code"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	File     *string  `json:"file"`
	Line     *int     `json:"line"`
	// Fix is the plan's command that fixes the finding. A note may have one of its own.
	Fix *string `json:"fix"`

	// Of is what a rule reported for node. For node-unfit, it is the cause.
	Of   check.Finding `json:"-"`
	node *nodes.Node
}

// FindingOf reports a finding, with no fix. Paths beneath dir are relative to it.
func FindingOf(f check.Finding, dir string) Finding {
	return Finding{Code: f.Code, Severity: SeverityOf(f.Effect), Message: f.Message(dir), File: Known(f.At.File), Line: Known(f.At.Line), Of: f}
}

// Text returns the message for people, with a long list of components summed up.
func (f Finding) Text() string {
	return wording.SumUp(f.Message, f.Of.Components, "check") + " [" + f.Code + "]"
}

// Report returns the summary, which must have a plan, in the shape of its JSON.
func (s *Summary) Report(host string) *Report {
	here := s.Here()
	shaped := &Report{
		Schema:    Schema,
		Host:      Known(host),
		OK:        s.OK,
		Verdict:   s.Verdict,
		Project:   Known(s.Config.Project),
		Packages:  here.Releases.Own,
		Outcome:   OutcomeOf(here.Outcome),
		Runtime:   PinOf(s.Config.Runtime),
		Compiler:  PinOf(s.Config.Compiler),
		Compat:    here.Compat(),
		Toolkit:   ToolkitOf(here.Toolkit),
		Driver:    DriverOf(here.Node.Driver),
		Caches:    []Cache{},
		Diagnosis: s.Diagnosis(),
		Unchecked: s.Unchecked(),
		Nodes:     s.NodeReports(),
	}
	for _, c := range here.Caches {
		cache := Cache{Package: c.Package, File: c.Path, State: c.State}
		if tags, err := c.Baked(); err == nil {
			cache.Version, cache.Local = &tags.CUDA, &tags.Local
		}
		shaped.Caches = append(shaped.Caches, cache)
	}
	return shaped
}

// Diagnosis returns the findings, the steps and the advice.
func (s *Summary) Diagnosis() Diagnosis {
	diagnosis := Diagnosis{Findings: s.Findings, Plan: []string{}, Advice: strings.Join(s.Advice, "; ")}
	for _, step := range s.Steps {
		diagnosis.Plan = append(diagnosis.Plan, step.Command)
	}
	return diagnosis
}

// NodeReports is nil unless node types are taken.
func (s *Summary) NodeReports() (reports []Node) {
	if !s.Nodes.HasTypes {
		return nil
	}
	for _, result := range s.Results {
		findings := s.findingsOf(result)
		if s.Plan != nil {
			s.addFixes(findings)
		}
		reports = append(reports, Node{
			Name:     result.Node.Name,
			Verdict:  VerdictOf(result),
			OK:       s.Policy.passes(result),
			Outcome:  OutcomeOf(result.Outcome),
			Findings: findings,
		})
	}
	return reports
}

// OutcomeOf reports an outcome, which may be nil.
func OutcomeOf(o *predict.Outcome) *Outcome {
	if o == nil {
		return nil
	}
	return &Outcome{Source: o.Source, Version: VersionOf(o.Version), Because: o.Because}
}

// Known returns nil for the zero value, which JSON then shows as null.
func Known[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// VersionOf reports a version as MAJOR.MINOR, or as null if it is unknown.
func VersionOf(version cuda.Version) *string {
	if version.IsZero() {
		return nil
	}
	return Known(version.String())
}

// PinOf reports a pin. A compiler that follows the runtime has no origins of its own.
func PinOf(pin prefs.Pin) Pin {
	reported := Pin{Local: pin.Local.Value, Origins: map[string]prefs.Origin{}}
	if pin.Version.State == prefs.Set {
		reported.Version = Known(pin.Version.Value.String())
	}
	if pin.Follows {
		return reported
	}
	if pin.Version.Origin.File != "" {
		reported.Origins["version"] = pin.Version.Origin
	}
	if pin.Local.Origin.File != "" {
		reported.Origins["local"] = pin.Local.Origin
	}
	return reported
}

// ToolkitOf reports a toolkit, which may be nil.
func ToolkitOf(toolkit *detect.Toolkit) *Toolkit {
	if toolkit == nil {
		return nil
	}
	return &Toolkit{
		Root:        toolkit.Root,
		Version:     VersionOf(toolkit.Version),
		VersionFrom: Known(toolkit.VersionFrom),
		FoundVia:    toolkit.FoundVia,
		Libcudart:   Known(toolkit.Libcudart),
	}
}

// DriverOf reports a driver, which may be nil.
func DriverOf(driver *detect.Driver) *Driver {
	if driver == nil {
		return nil
	}
	reported := &Driver{
		Version: Known(driver.Version),
		CUDA:    VersionOf(driver.CUDA),
		Path:    Known(driver.Path),
		Stub:    driver.Stub,
	}
	// An empty list says that there are no GPUs, and null that nobody could ask.
	if driver.GPUs != nil {
		reported.GPUs = []string{}
	}
	for _, gpu := range driver.GPUs {
		reported.GPUs = append(reported.GPUs, gpu.String())
	}
	return reported
}
