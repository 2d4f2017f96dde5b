package check

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/detect"
)

// Candidate is a version that the project could be pinned to.
type Candidate struct {
	Version detect.Version
	// Why gives the reason for choosing it, if every candidate before it has been turned down for none.
	Why string
}

// Candidates lists the versions that a fix may pin, the most desirable first.
// In local mode that is only the toolkit's own: any other would hide a finding and cure nothing.
func (r *Result) Candidates() []Candidate {
	f := r.facts
	switch {
	case !f.config.OnLoadPath() || !f.cudaJL.ReadsPin:
		return nil
	case f.localMode && f.installed().IsZero():
		return nil
	case f.localMode:
		return []Candidate{{Version: f.installed(), Why: "it is the version of the toolkit at " + f.toolkit.Root}}
	case !f.isForJulia():
		return nil
	}

	// With no driver to go by, a newer major than CUDA 12 or the pin's would be
	// a guess: CUDA 12 runs on drivers from 525 on, and on every GPU from sm_50 on.
	isGuess := func(version detect.Version) bool {
		return f.driverCUDA().IsZero() && version.Major > 12 && version.Major != f.pinned.Major
	}
	why := "it is the newest that " + f.runtimeName() + " has"
	var safe, lastResort []Candidate
	for _, version := range slices.Backward(f.offered) {
		switch {
		case version == detect.Version(f.hook.Preview):
			lastResort = append(lastResort, Candidate{Version: version, Why: "no released CUDA works here"})
		case isGuess(version):
			why = fmt.Sprintf("no driver is known, and CUDA %d needs a recent one; --driver names a compute node's", version.Major)
			lastResort = append(lastResort, Candidate{Version: version})
		default:
			safe = append(safe, Candidate{Version: version, Why: why})
		}
	}
	// A preview comes after even the guesses.
	if len(lastResort) > 0 && lastResort[0].Version == detect.Version(f.hook.Preview) {
		lastResort = append(lastResort[1:], lastResort[0])
	}
	return slices.Concat(safe, lastResort)
}

// IsLocal reports whether Julia will take the system's toolkit.
func (r *Result) IsLocal() bool { return r.facts.localMode }

// HasDriver reports whether this machine has a driver, and so is no login node.
func (r *Result) HasDriver() bool { return r.facts.hasOwnDriver() }

// Installed returns the version of the node's toolkit, or zero.
func (r *Result) Installed() detect.Version { return r.facts.installed() }
