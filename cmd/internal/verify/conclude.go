package verify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

// NotStarted returns the finding for a Julia that was not started.
func NotStarted(why string) check.Finding {
	return failed("Julia was not started: " + why)
}

func failed(problem string) check.Finding {
	return check.Finding{Code: check.VerifyFailed, Effect: check.Fails, Problem: problem}
}

// Obstacles returns the reasons not to start Julia. They go by this machine, whatever was declared in its place.
func Obstacles(checked *check.Check) (findings check.Findings) {
	if config := checked.Config; Provider(config) == "" {
		findings = append(findings, NotStarted(fmt.Sprintf(
			"CUDA is not a direct dependency of %s, so `using CUDA` would fail; Pkg.add(\"CUDA\") makes it one",
			cmp.Or(config.Project, "any project on the load path"))))
	}
	// Choosing this node alone cannot fail.
	machine, _ := nodes.Choose(nodes.Request{Flags: nodes.Declared{Offline: checked.Nodes.Here.Offline}}, checked.Facts.Machine.Driver)
	if harm := harmOfStarting(checked.Facts.Predict(checked.Config, machine.Here)); harm != "" {
		findings = append(findings, NotStarted(harm))
	}
	return findings
}

// harmOfStarting says what harm it would do to start Julia on this machine now, or is "".
func harmOfStarting(p *predict.Prediction) string {
	const cachesNone = `would cache "no CUDA", and later jobs would reuse that`
	switch driver, downloads := p.Machine.Driver, check.Downloads(p); {
	case !driver.IsLoadable() || !driver.MayHaveGPU() || driver.Fault != detect.NoFault:
		return "no GPU answers here, so it " + cachesNone + ". Run verify on a GPU node, as in srun --gres gpu:1 cudapin verify"
	case findsNoCUDA(p.Outcome):
		return "it " + cachesNone + " (" + p.Outcome.Why + ")"
	case len(downloads) == 0:
	case p.Pin.Local || p.Config.Runtime.Local.Value:
		return "even in local mode it would download for " + wording.List(downloads) + "; run cudapin sync where there is a network"
	case p.Node.Offline:
		return "this node is offline, and it would download for " + wording.List(downloads)
	}
	return ""
}

// findsNoCUDA reports whether the JLL will look at the machine and find nothing.
// Unlike the cache of a bad pin, that one stays after the cause is fixed.
func findsNoCUDA(outcome *predict.Outcome) bool {
	if outcome == nil {
		return false
	}
	if outcome.Because == predict.ByLibcudart {
		return outcome.Version.IsZero()
	}
	return outcome.Because == predict.ByDriver && outcome.Source == predict.NoCUDA
}

// Report returns the answer, which may be nil, in the shape of its JSON.
func (a *Answer) Report() *report.Verified {
	if a == nil {
		return nil
	}
	said := &report.Verified{
		OK:        a.OK,
		Message:   report.Known(a.Message()),
		Julia:     report.Known(a.Julia),
		CUDAJL:    report.Known(a.CUDAJL),
		Driver:    report.Known(a.Driver),
		Runtime:   report.Known(a.Runtime),
		Local:     a.Local,
		GPUs:      append([]string{}, a.GPUs...),
		Libraries: append([]string{}, a.Libraries...),
	}
	if !a.OK {
		name, _, _ := strings.Cut(a.Step, " ")
		said.Step = &name
	}
	return said
}
