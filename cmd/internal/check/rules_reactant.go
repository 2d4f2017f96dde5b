package check

import (
	"fmt"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/detect/cuda"
)

// The rules about the CUDA that Reactant brings, whatever the runtime's pin is.

func jllUnpinned(in input) Findings {
	r := in.Reactant()
	var problem string
	switch {
	case r == nil:
		return nil
	case r.GPU == "" && !in.Node.HasOwnDriver():
		problem = "with no driver here it will cache that there is no GPU"
	case r.GPU == "cuda" && r.Version == "":
		problem = `gpu = "cuda" is not enough without ` + r.Key
	case !r.Build.IsZero() && r.Build.Compare(r.Builds[0]) < 0:
		problem = fmt.Sprintf("it has no build for %s = %q", r.Key, r.Version)
	default:
		return nil
	}
	build := in.reactantBuild(r)
	if build.IsZero() {
		build = r.Builds[0]
	}
	return one(r.Origin, nil, "%s chooses its own CUDA, and %s; add %s", predict.ReactantJLL, problem, reactantLines(r, build))
}

func reactantLines(r *predict.Reactant, build cuda.Version) string {
	return fmt.Sprintf(`gpu = "cuda" and %s = "%s" under [%s] in LocalPreferences.toml, and %s = %q under [extras] in Project.toml`,
		r.Key, build, predict.ReactantJLL, predict.ReactantJLL, predict.ReactantUUID)
}

// reactantBuild returns a build that suits the node, or zero. It stays with the oldest
// CUDA major that does, since one setting has to serve the cluster's other nodes too.
func (in input) reactantBuild(r *predict.Reactant) (best cuda.Version) {
	for _, each := range r.Builds {
		build := each
		isNeedless := !best.IsZero() && build.Major > max(best.Major, 12)
		if !isNeedless && in.Driver.NeededFor(build) == "" && in.gpuProblems(build) == "" {
			best = build
		}
	}
	return best
}

// reactantUnfit words a finding about the build that Reactant loads.
func (in input) reactantUnfit(r *predict.Reactant, problem string) Findings {
	findings := one(r.Origin, nil, "%s loads its own CUDA %s whatever the runtime's pin is, and that %s", predict.ReactantJLL, r.Build, problem)
	if build := in.reactantBuild(r); !build.IsZero() {
		findings[0].Needs = reactantLines(r, build)
		if in.env(r.Variable) != "" {
			findings[0].Needs = fmt.Sprintf("%s=%s", r.Variable, build)
		}
		findings[0].Message += fmt.Sprintf(`; %s = "%s" would do`, r.Key, build)
	}
	return findings.about(predict.ReactantJLL)
}

func reactantGPUUnsupported(in input) Findings {
	r := in.Reactant()
	if r == nil || in.gpuProblems(r.Build) == "" {
		return nil
	}
	return in.reactantUnfit(r, in.gpuProblems(r.Build))
}

func reactantDriverTooOld(in input) Findings {
	r := in.Reactant()
	if r == nil || in.DriverCUDA().IsZero() {
		return nil
	}
	if oldest := r.OldestDriver; r.ChoosesByDriver() && in.DriverCUDA().Compare(oldest) < 0 {
		needs := fmt.Sprintf("a driver for CUDA %s or later", oldest)
		return one(r.Origin, nil, "%s uses the GPU only with %s, but the driver is %s",
			predict.ReactantJLL, needs, in.Driver.Describe()).about(predict.ReactantJLL).needing(needs)
	}
	needed := in.Driver.NeededFor(r.Build)
	if needed == "" {
		return nil
	}
	findings := in.reactantUnfit(r, fmt.Sprintf("needs %s or later, but the driver is %s", needed, in.Driver.Describe()))
	if findings[0].Needs == "" {
		findings[0].Needs = needed + " or later"
	}
	if in.Driver.IsNewerThanTable() {
		findings[0] = asGuess(findings[0], "the driver")
	}
	return findings
}

func (in input) uncheckedReactant() (list []string) {
	r := in.Reactant()
	if r == nil {
		return nil
	}
	isUnknownBuild := !r.Build.IsZero() && !slices.Contains(r.Builds, r.Build)
	isUnknownDriver := r.ChoosesByDriver() && in.DriverCUDA().Major > r.Builds[len(r.Builds)-1].Major
	if isUnknownBuild || isUnknownDriver {
		list = append(list, "the CUDA of "+predict.ReactantJLL+": this cudapin does not know whether it has that build")
	}
	if gpus := in.GPUs(); !r.Build.IsZero() && len(gpus) > 0 && !cuda.SupportOf(gpus[0]).Last.IsZero() {
		list = append(list, fmt.Sprintf("the cuDNN inside %s: a recent one has no code for %s", predict.ReactantJLL, gpus[0].SM()))
	}
	return list
}
