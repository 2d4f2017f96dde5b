package solve

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/detect/cuda"
)

// candidate is a version that the project could be pinned to.
type candidate struct {
	Version cuda.Version
	// Why gives the reason for choosing it, if every candidate before it has been turned down for none.
	Why string
}

// candidates lists the versions that a fix may pin, the most desirable first.
// In local mode that is only the toolkit's own: any other would hide a finding and fix nothing.
func candidates(r *check.Result) []candidate {
	switch {
	case !r.Config.OnLoadPath() || !r.CUDAJL.ReadsPin || r.HasOnlyReactant():
		return nil
	case r.Pin.Local && r.Installed().IsZero():
		return nil
	case r.Pin.Local:
		return []candidate{{Version: r.Installed(), Why: "it is the version of the toolkit at " + r.Toolkit.Root}}
	case !r.IsForJulia():
		return nil
	}

	// With no driver to go by, a newer major than CUDA 12 or the pin's would be
	// a guess: CUDA 12 runs on drivers from 525 on, and on every GPU from sm_50 on.
	isGuess := func(version cuda.Version) bool {
		return r.DriverCUDA().IsZero() && version.Major > 12 && version.Major != r.Pin.Written.Major
	}
	why := "it is the newest that " + r.RuntimeName() + " has"
	var safe, lastResort []candidate
	for _, version := range slices.Backward(r.Offer.Versions) {
		switch {
		case r.Offer.IsPreview(version):
			lastResort = append(lastResort, candidate{Version: version, Why: "no released CUDA works here"})
		case isGuess(version):
			why = fmt.Sprintf("no driver is known, and CUDA %d needs a recent one; --driver names a compute node's", version.Major)
			lastResort = append(lastResort, candidate{Version: version})
		default:
			safe = append(safe, candidate{Version: version, Why: why})
		}
	}
	// A preview comes after even the guesses.
	if len(lastResort) > 0 && r.Offer.IsPreview(lastResort[0].Version) {
		lastResort = append(lastResort[1:], lastResort[0])
	}
	return slices.Concat(safe, lastResort)
}
