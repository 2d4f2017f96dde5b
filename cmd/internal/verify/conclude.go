package verify

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/cluster"
	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// NotStarted returns the finding for a Julia that was not started.
func NotStarted(why string) check.Finding {
	return check.VerifyFailed("Julia was not started: %s", why)
}

// Obstacles returns the reasons not to start Julia. They go by this machine, whatever was declared in its place.
func Obstacles(checked *cluster.Check) (findings check.Findings) {
	if config := checked.Project.Config; Provider(config) == "" {
		findings = append(findings, NotStarted(fmt.Sprintf(
			"CUDA is not a direct dependency of %s, so `using CUDA` would fail; Pkg.add(\"CUDA\") makes it one",
			cmp.Or(config.Project, "any project on the load path"))))
	}
	here := checked.Nodes.Here
	machine := here.As(cluster.HereName, node.Declared{Offline: here.Declared.Offline})
	if harm := cluster.Alone(machine).Check(checked.Project, checked.Policy).Here().HarmOfStarting(); harm != "" {
		findings = append(findings, NotStarted(harm))
	}
	return findings
}

// Findings returns what the answer adds to the findings of a check.
func (a *Answer) Findings(predicted *check.Result) (findings check.Findings) {
	if !a.OK {
		const longest = 600
		words := []rune(strings.Join(strings.Fields(a.Message()), " "))
		if len(words) > longest {
			words = append(words[:longest], []rune("...")...)
		}
		findings = append(findings, check.VerifyFailed("the step %s failed: %s", a.Step, string(words)))
	}
	if a.Stopped {
		return findings
	}
	return append(findings, predicted.Compare(a.Report())...)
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
		said.Step = &a.Step.Name
	}
	return said
}
