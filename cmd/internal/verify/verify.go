// Package verify starts Julia, has it run a kernel on every visible GPU, and reads its answer.
package verify

import (
	"context"
	_ "embed"

	"github.com/cudapin/cudapin/cmd/internal/julia"
)

//go:embed steps.jl
var script string

// Options says which Julia to start, and where its progress goes.
type Options struct {
	// Command gets the script as its last words.
	Command julia.Command
	Environ []string
	// Step is called when a step begins, and Output for each line that Julia or a package prints.
	Step   func(Step)
	Output func(line string)
}

// Run returns Julia's answer. The error is not nil only if Julia could not be started.
func Run(ctx context.Context, opts Options) (*Answer, error) {
	answer := &Answer{Step: Step{Name: "start"}}
	result, err := julia.Script{
		Name:    "verify",
		Command: opts.Command,
		Environ: opts.Environ,
		Code:    script,
		Fact:    func(key, value string) { answer.take(key, value, opts) },
		Output:  opts.Output,
	}.Run(ctx)
	if err != nil {
		return nil, err
	}
	answer.Result = *result
	return answer, nil
}
