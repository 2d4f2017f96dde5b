package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/verify"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		ArgsUsage: "[FLAGS] [-- JULIA...]",
		Usage:     "start Julia and run a kernel on every GPU of this node",
		Action:    c.action(runVerify, 0, noLimit),
		Flags:     c.checkFlags(duration(&c.given.timeout, "timeout", "stop Julia after this `DURATION`, such as 90s or 2h; by default 30m")),
	}
}

func runVerify(c *call) error {
	launch := c.juliaCommand()
	limit := cmp.Or(c.given.timeout, 30*time.Minute)
	summary, err := c.checkForVerify(launch)
	if err != nil {
		return err
	}
	if !c.given.json {
		printPlan(c.err, summary)
	}

	interrupts, stop := interruptible()
	defer stop()
	ctx, cancel := context.WithTimeoutCause(interrupts, limit, fmt.Errorf("no answer within %s, which --timeout sets", limit))
	defer cancel()
	answer, added := c.askJulia(ctx, launch, summary)

	verdict, ok := verify.Conclude(summary, added)
	if c.given.json {
		shaped := summary.Report(hostName())
		shaped.Verdict, shaped.OK = verdict, ok
		for _, finding := range added {
			shaped.Findings = append(shaped.Findings, report.FindingOf(finding, c.dir))
		}
		c.out.json(struct {
			*report.Report
			Verified *report.Verified `json:"verified"`
		}{shaped, answer.Report()})
	} else {
		c.printAnswer(answer, added, verdict, ok)
	}
	switch {
	case ok:
		return nil
	case errors.Is(context.Cause(ctx), errInterrupted):
		return &failure{status: exitInterrupted}
	}
	return errNo
}

// juliaCommand returns the words after --, or else julia.
func (c *call) juliaCommand() julia.Command {
	if len(c.args) == 0 {
		return julia.Command{"julia"}
	}
	return c.args
}

// projectOf loads the project that this Julia will have, for a command that starts it.
func (c *call) projectOf(launch julia.Command) (opts checkOptions, config *prefs.Config, err error) {
	if opts, err = c.checkOptions(); err != nil {
		return opts, nil, err
	}
	if c.given.consumer != "" && opts.project.For != consumer.Julia {
		return opts, nil, usagef("%s runs only CUDA.jl", c.name).with("cudapin check --for " + c.given.consumer + " checks that consumer")
	}
	opts.project.For = nil // The shell may have CUDAPIN_FOR.
	if behind := launch.Launch(c.env, c.dir); behind.Words != nil {
		c.follow(behind, &opts)
	}
	if opts.project.Options, err = launch.View(opts.project.Options); err != nil {
		return opts, nil, usagef("%w", err)
	}
	config, err = prefs.Load(opts.project.Options)
	return opts, config, err
}

// checkForVerify checks the project that this Julia will run in, on this node alone.
func (c *call) checkForVerify(launch julia.Command) (*report.Summary, error) {
	opts, config, err := c.projectOf(launch)
	if err != nil {
		return nil, err
	}
	c.startsJob(&opts)
	opts.nodes.NeedsGPU = true
	return opts.explain(config, predict.ReadMachine(opts.search))
}

// askJulia returns Julia's answer, or nil if it was not started, and the findings that follow.
func (c *call) askJulia(ctx context.Context, launch julia.Command, summary *report.Summary) (*verify.Answer, check.Findings) {
	if obstacles := verify.Obstacles(summary.Check); obstacles != nil {
		return nil, obstacles
	}
	// With --json, a pipe gets nothing but the report: fleet may be reading both streams.
	show := func(label, text string) {
		if !c.given.json || c.err.isTerminal() {
			c.err.command(styled{text: label, colour: faint}, text)
		}
	}
	config := summary.Config
	if provider := verify.Provider(config); provider != config.Project && config.Project != "" {
		show("note", "CUDA is not a direct dependency of "+c.short(config.Project)+", so Julia takes it from "+c.short(provider))
	}
	answer, err := verify.Run(ctx, launch.In(config), c.environ, show)
	if err != nil {
		return nil, check.Findings{verify.NotStarted(err.Error() + "; load Julia's module, or name the program after --")}
	}
	return answer, answer.Compare(summary)
}

func (c *call) printAnswer(answer *verify.Answer, added check.Findings, verdict report.Verdict, ok bool) {
	for _, finding := range added {
		shaped := report.FindingOf(finding, c.dir)
		c.err.prose(labelOf(shaped.Severity), shaped.Text())
	}
	if answer == nil || !answer.OK {
		return
	}
	c.out.prose(styledVerdict(verdict), fmt.Sprintf("Julia %s and CUDA.jl %s ran a kernel and cuBLAS on %s, with CUDA %s",
		answer.Julia, answer.CUDAJL, count(len(answer.GPUs), "GPU"), answer.Runtime))
	for _, library := range answer.Libraries {
		c.out.item(library)
	}
	if !ok && verdict == report.Works {
		c.say(errorLabel, "there are warnings, and --strict is set")
	}
}
