package main

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/probe"
	"github.com/cudapin/cudapin/prefs"
)

func (c *call) checkCommand() *cli.Command {
	return &cli.Command{
		Name:   "check",
		Usage:  "fail if this project will not get a working CUDA",
		Action: c.action(runCheck, 0, 0),
		Flags:  c.checkFlags(c.onFlag()),
	}
}

// checkFlags returns a command's own flags, and then those of every command that checks a project.
func (c *call) checkFlags(own ...cli.Flag) []cli.Flag {
	return c.withCommon(slices.Concat(own, c.nodeFlags(), []cli.Flag{
		either(&c.given.strict, "strict", "let warnings fail the check too [$CUDAPIN_STRICT]"),
		either(&c.given.certain, "certain", `fail unless the verdict is "works": no warning, and nothing unchecked [$CUDAPIN_CERTAIN]`),
		repeated(&c.given.ignore, "ignore", "leave out the findings with this `CODE`; repeat it or use commas [$CUDAPIN_IGNORE]"),
		option(&c.given.require, "require", "the CUDA version must be in `RANGE`, such as 12.4 or '>=12.2 <13' [$CUDAPIN_REQUIRE]"),
		either(&c.given.requireGPU, "require-gpu", "fail unless a GPU works on this node; exec does so unless it is false [$CUDAPIN_REQUIRE_GPU]"),
		c.forFlag(),
	})...)
}

// checkOptions is what check's flags say.
type checkOptions struct {
	project predict.Options
	search  detect.Options
	nodes   nodes.Request
	require *check.Range
	policy  report.Policy
}

func (c *call) checkOptions() (opts checkOptions, err error) {
	opts.search = c.detectOptions(cuda.Version{})
	opts.project.Options = c.prefsOptions()
	if opts.project.For, err = c.consumer(); err != nil {
		return opts, err
	}
	if opts.policy, err = c.policy(); err != nil {
		return opts, err
	}
	if text := cmp.Or(c.given.require, c.env["CUDAPIN_REQUIRE"]); text != "" {
		if opts.require, err = check.ParseRange(text); err != nil {
			return opts, usagef("--require: %w", err)
		}
	}
	if opts.nodes, err = c.nodeRequest(); err != nil {
		return opts, err
	}
	if opts.nodes.NeedsGPU, err = c.switchedOn(c.given.requireGPU, "CUDAPIN_REQUIRE_GPU"); opts.nodes.NeedsGPU {
		c.startsJob(&opts)
	}
	return opts, err
}

// startsJob makes the options those for a node on which a job is about to start.
func (c *call) startsJob(opts *checkOptions) {
	opts.nodes.StartsJob = true
	opts.search.Probe = probe.New(c.environ, probe.Patient)
}

func (c *call) policy() (policy report.Policy, err error) {
	policy.Ignore = c.words(c.given.ignore, "CUDAPIN_IGNORE")
	for _, code := range policy.Ignore {
		if err := choice("finding code", code, check.Codes()); err != nil {
			return policy, err
		}
	}
	if policy.Strict, err = c.switchedOn(c.given.strict, "CUDAPIN_STRICT"); err != nil {
		return policy, err
	}
	policy.Certain, err = c.switchedOn(c.given.certain, "CUDAPIN_CERTAIN")
	return policy, err
}

// check checks a project that has been loaded.
func (opts checkOptions) check(config *prefs.Config, machine *predict.Machine) (*check.Check, error) {
	set, err := chooseNodes(opts.nodes, machine.Driver)
	if err != nil {
		return nil, err
	}
	return check.Run(predict.Gather(config, machine, opts.project), set, opts.require), nil
}

// explain also makes the plan.
func (opts checkOptions) explain(config *prefs.Config, machine *predict.Machine) (*report.Summary, error) {
	checked, err := opts.check(config, machine)
	if err != nil {
		return nil, err
	}
	return report.Explain(plan.Make(checked), opts.policy), nil
}

// checkProject checks the project as the command's flags say.
func (c *call) checkProject() (*check.Check, report.Policy, error) {
	opts, err := c.checkOptions()
	if err != nil {
		return nil, opts.policy, err
	}
	config, err := prefs.Load(opts.project.Options)
	if err != nil {
		return nil, opts.policy, err
	}
	checked, err := opts.check(config, predict.ReadMachine(opts.search))
	return checked, opts.policy, err
}

func runCheck(c *call) error {
	checked, policy, err := c.checkProject()
	if err != nil {
		return err
	}
	summary := report.Explain(plan.Make(checked), policy)
	if c.given.json {
		// Nothing goes to standard error, which fleet would take for the words of a dead node.
		c.out.json(summary.Report(hostName()))
	} else {
		c.printCheck(summary)
	}
	if !summary.OK {
		return errNo
	}
	return nil
}

// printCheck prints a screen, or in a pipe a line for each finding. A job's log stays silent if there is no doubt.
func (c *call) printCheck(summary *report.Summary) {
	if c.err.isTerminal() {
		c.printScreen(c.err, summary)
		return
	}
	c.noteUnchecked(summary)
	printPlan(c.err, summary)
	if !c.given.upgrade && slices.ContainsFunc(summary.Steps, func(step plan.Step) bool { return step.IsUpgrade }) {
		c.say(hintLabel, "%s moves CUDA.jl for you", c.again("sync", "--upgrade"))
	}
	if summary.Verdict != report.Works && summary.Verdict != report.NoCUDA {
		printVerdict(c.err, summary)
	}
}

// noteUnchecked prints all that --certain fails for, and otherwise only what would make a silent check mislead.
func (c *call) noteUnchecked(summary *report.Summary) {
	if summary.Policy.Certain {
		printUnchecked(c.err, summary.Unchecked())
	} else if note := summary.Caveat(); note != "" {
		c.say(noteLabel, "%s", note)
	}
}
