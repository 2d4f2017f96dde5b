package main

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/prepare"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

func syncCommand() command {
	return command{
		name:    "sync",
		args:    "[FLAGS] [-- JULIA...]",
		most:    -1,
		summary: "pin, download, install and precompile, so that a job only has to run",
		flags: checkFlags(
			toggle("upgrade", "let Pkg move the packages that keep a node from working"),
			toggle("no-precompile", "stop once all is installed"),
			toggle("dry-run", "say what would be done; start no Julia and change nothing"),
			onFlag()),
		run: runSync,
	}
}

// syncReport is the output of sync --json.
type syncReport struct {
	fixReport
	Steps []prepare.Step `json:"steps"`
}

const juliaHint = "load Julia's module, or name the program after --. cudapin fix and cudapin fetch need no Julia"

func runSync(c *call) error {
	launch := julia.Command(c.Args().Slice())
	if len(launch) == 0 {
		launch = julia.Command{"julia"}
	}
	checked, policy, err := c.checkForSync(launch)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	display := newProgress(c.err)
	result, err := prepare.Run(ctx, checked, prepare.Options{
		Upgrade:      c.Bool("upgrade"),
		NoPrecompile: c.Bool("no-precompile"),
		DryRun:       c.Bool("dry-run"),
		Policy:       policy,
		Command:      launch.In(checked.Config),
		Environ:      c.environ,
		Ended:        func(step prepare.Step) { display.close(); c.printStep(step) },
		Output:       func(line string) { c.err.command(styled{text: "julia", colour: faint}, line) },
		Note:         func(message string) { c.say(noteLabel, "%s", message) },
		Warn:         func(message string) { c.say(warningLabel, "%s", message) },
		Progress:     display.update,
	})
	if errors.Is(err, prepare.ErrJulia) {
		return refusef("%w", err).with(juliaHint)
	}
	if err != nil {
		return err
	}

	left := report.Explain(plan.Make(result.Check), policy)
	failure := failureOfSteps(result.Steps)
	if failure == nil && !left.OK {
		failure = errNo
	}
	if c.Bool("json") {
		err = c.out.json(c.reportSync(result, left, failure == nil))
	} else {
		c.printSynced(result, left, failure)
	}
	if err != nil || failure == nil {
		return err
	}
	return failure
}

// checkForSync checks the project that this Julia will have. It refuses where sync could do nothing.
func (c *call) checkForSync(launch julia.Command) (*check.Check, report.Policy, error) {
	opts, err := c.checkOptions()
	if err != nil {
		return nil, opts.policy, err
	}
	if c.IsSet("for") && opts.project.For != consumer.Julia {
		return nil, opts.policy, usagef("sync prepares only Julia projects")
	}
	opts.project.For = nil // The shell may have CUDAPIN_FOR.
	if opts.project.Options, err = launch.View(opts.project.Options); err != nil {
		return nil, opts.policy, usagef("%w", err)
	}
	config, err := prefs.Load(opts.project.Options)
	if err != nil {
		return nil, opts.policy, err
	}
	checked, err := opts.check(config, predict.ReadMachine(opts.search))
	if err != nil {
		return nil, opts.policy, err
	}

	const projectHint = "run sync in a project's directory, or name one with --project"
	switch _, lookErr := exec.LookPath(launch[0]); {
	case config.ProjectFrom == prefs.FromDefault || config.Project == "":
		err = refusef("there is no project here").with(projectHint)
	case slices.Contains(checked.Facts.Absent, config.Project):
		err = refusef("there is no project at %s", filepath.Dir(config.Project)).with(projectHint)
	case checked.Facts.IsSite:
		err = refusef("%s is a site, which has no packages", filepath.Dir(config.Project)).with(projectHint)
	case lookErr != nil && !errors.Is(lookErr, exec.ErrDot):
		err = refusef("sync needs Julia, and there is no program %s", launch[0]).with(juliaHint)
	}
	return checked, opts.policy, err
}

// failureOfSteps is that of the last step that failed, or nil. Its message has been printed.
func failureOfSteps(steps []prepare.Step) (last *failure) {
	for _, step := range steps {
		switch isOwnWork := step.Name == "pin" || step.Name == "fetch"; {
		case step.Err == nil:
		case errors.Is(step.Err, artifacts.ErrUnreachable):
			last = &failure{status: exitIO, hint: "run sync on a node with a network, or set https_proxy or JULIA_PKG_SERVER"}
		case errors.Is(step.Err, errInterrupted), isOwnWork && !errors.Is(step.Err, prepare.ErrUnfit):
			last = &failure{status: failureOf(step.Err).status}
		default:
			last = errNo
		}
	}
	return last
}

func (c *call) reportSync(result *prepare.Result, left *report.Summary, ok bool) syncReport {
	edit := &prefs.Edit{Config: result.Check.Config, Files: slices.Concat(result.Written, result.Fixed.Edit.Files)}
	return syncReport{fixReport: c.reportFix(edit, removedCaches(result.Fixed), left, ok), Steps: result.Steps}
}

// printStep prints a step that has done something, would do so, or has failed.
func (c *call) printStep(step prepare.Step) {
	past := map[string]string{
		"nodes": "Recorded", "resolve": "Resolved", "upgrade": "Upgraded", "pin": "Pinned",
		"fetch": "Downloaded", "install": "Installed", "precompile": "Precompiled",
	}
	switch {
	case step.State == prepare.Failed:
		lines := strings.Split(step.Message, "\n")
		c.say(errorLabel, "%s failed: %s", step.Name, lines[0])
		for _, line := range slices.DeleteFunc(lines[1:], func(line string) bool { return line == "" }) {
			c.err.printf("cudapin:   %s\n", line)
		}
	case c.Bool("json"):
	case step.State == prepare.Done:
		c.printStepRow(past[step.Name], step.Message, len("Precompiled"))
	case step.State == prepare.Planned:
		c.printStepRow("Would "+step.Name, step.Message, len("Would precompile"))
	}
}

func (c *call) printStepRow(label, message string, width int) {
	c.out.printf("  %s", styled{text: label, colour: green})
	c.out.fill(plain(message), margins{cursor: len(label) + 2, first: width + 4, others: width + 4})
	_ = c.out.buffer.Flush() // The next step may take minutes. An error stays, and is reported at the end.
}

// printSynced ends with the check, unless a step has failed for a reason that the check does not know.
func (c *call) printSynced(result *prepare.Result, left *report.Summary, failure *failure) {
	if c.Bool("dry-run") && len(result.Fixed.Edit.Files)+len(result.Fixed.Removed) > 0 {
		c.printFiles(result.Fixed.Edit, removedCaches(result.Fixed))
	}
	if slices.ContainsFunc(result.Steps, func(step prepare.Step) bool {
		return step.Err != nil && step.Name != "upgrade" && !errors.Is(step.Err, prepare.ErrUnfit)
	}) {
		return
	}
	c.noteUnchecked(left)
	printPlan(c.err, left)
	if !c.Bool("upgrade") {
		c.offerUpgrade(c.err, left)
	}
	if failure != nil || left.Verdict != report.Works {
		printVerdict(c.err, left)
	}
	if failure != nil || c.Bool("dry-run") || left.Verdict == report.NoCUDA {
		return
	}
	ready := "Ready"
	if result.Steps[len(result.Steps)-1].State == prepare.Skipped {
		ready = "Installed, but not precompiled,"
	}
	if served := left.Plan.Served(); left.Nodes.HasTypes && served != nil {
		ready += " on " + nodes.List(served)
	}
	c.out.printf("%s. In a job: cudapin exec -- julia --project main.jl\n", strings.TrimSuffix(ready, ","))
}
