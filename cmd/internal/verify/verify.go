// Package verify starts Julia, has it run a kernel on every visible GPU, and reads its answer.
package verify

import (
	"context"
	_ "embed"

	"github.com/cudapin/cudapin/cmd/internal/julia"
)

//go:embed steps.jl
var script string

// Run returns Julia's answer. It shows each step that begins with the label "step", and each line
// that Julia or a package prints with "julia". The error is not nil only if Julia could not be started.
func Run(ctx context.Context, command julia.Command, environ []string, show func(label, text string)) (*Answer, error) {
	answer := &Answer{Step: "start"}
	result, err := julia.Script{
		Name:    "verify",
		Command: command,
		Environ: environ,
		Code:    script,
		Fact: func(key, value string) {
			answer.take(key, value)
			if key == "step" {
				show("step", answer.Step)
			}
		},
		Output: func(line string) { show("julia", line) },
	}.Run(ctx)
	if err != nil {
		return nil, err
	}
	answer.Result = *result
	return answer, nil
}
