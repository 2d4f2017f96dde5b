// Package report holds the JSON shapes of a check, which status, exec, fleet
// and audit share. Whatever is unknown is null.
package report

import (
	"slices"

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
	Findings []Finding         `json:"findings"`
	// Plan lists the commands for sh that fix the findings, in order.
	Plan []string `json:"plan"`
	// Advice is there only where the plan is not enough, and says what would be.
	Advice string `json:"advice,omitempty"`
	// Unchecked says what could not be checked.
	Unchecked []string `json:"unchecked"`
	// Nodes is there only when node types are taken.
	Nodes []Node `json:"nodes,omitempty"`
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

// Node is what a check of one node alone gives.
type Node struct {
	Name     string    `json:"name"`
	Verdict  Verdict   `json:"verdict"`
	OK       bool      `json:"ok"`
	Outcome  *Outcome  `json:"outcome"`
	Findings []Finding `json:"findings"`
}

// Outcome is what Julia will use.
type Outcome struct {
	Source  Source  `json:"source"`
	Version *string `json:"version"`
	Because Because `json:"because"`
}

// Source is where Julia's toolkit comes from.
type Source string

// The sources.
const (
	SourceArtifact Source = "artifact"
	SourceLocal    Source = "local"
	SourceNone     Source = "none"
)

// Because is what decides an outcome.
type Because string

// What can decide an outcome.
const (
	BecausePin       Because = "pin"
	BecauseDriver    Because = "driver"
	BecauseLibcudart Because = "libcudart"
	BecauseCache     Because = "cache"
)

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
	Version *string    `json:"version"`
	Local   *bool      `json:"local"`
	State   CacheState `json:"state"`
}

// CacheState says what a cache means for the project.
type CacheState string

// The states of a cache.
const (
	CacheCurrent CacheState = "current" // Julia will reuse it, and it is right
	CacheStale   CacheState = "stale"   // Julia will reuse it, and it is wrong
	CacheUnused  CacheState = "unused"  // Julia will not take it for this project
	CacheUnknown CacheState = "unknown" // it could not be checked
)

// Severity says whether a finding fails a check.
type Severity string

// An Error always fails a check, a Warning under --strict, and a Note never.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Compare returns a positive number if s is more severe than other, and a negative one if it is less so.
func (s Severity) Compare(other Severity) int {
	order := []Severity{Note, Warning, Error}
	return slices.Index(order, s) - slices.Index(order, other)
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
