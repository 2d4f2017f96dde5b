package check

import (
	"github.com/cudapin/cudapin/cmd/internal/consumer"
)

// localStarves finds the packages that local mode leaves without their library.
// Local mode is deliberate, so leaving it is named as a way out and never proposed.
func localStarves(f *facts) []Finding {
	if !f.localMode || f.consumer != consumer.Julia {
		return nil
	}
	manifest := f.packages

	var findings []Finding
	for _, gap := range f.inventory.Gaps {
		if !gap.Local {
			continue
		}
		if message := consumer.Starved(gap.Package, manifest); message != "" {
			findings = append(findings, one(gap.Origin, Fix{}, "%s (%s); no module, link or variable can help, only %s",
				message, f.fileLine(gap.Origin), f.project.Command("set", "--no-local"))...)
		}
	}

	for _, p := range manifest {
		if problem := consumer.AddonProblem(f.searchWorld, f.toolkit, p, manifest); problem != nil {
			findings = append(findings, Finding{Message: problem.Message, At: p.Origin, Fix: f.cureFor(*problem)})
		}
	}
	return findings
}
