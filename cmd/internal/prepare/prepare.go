// Package prepare does the work of cudapin sync: it takes a project from a fresh clone
// to where a job downloads and precompiles nothing.
//
// [Run] goes through fixed steps. Each looks at the files or asks Julia, and does only what is missing.
package prepare

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/cudapin/cudapin/artifacts"
	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/julia"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// Options says what is wanted, which Julia does it, and where the progress goes.
type Options struct {
	Upgrade, NoPrecompile, DryRun bool
	Policy                        report.Policy
	// Command starts Julia in the project.
	Command julia.Command
	Environ []string
	// Scan, if not nil, learns the node types from Slurm, and returns the nodes to take from then on.
	Scan func() (nodes.Set, error)

	// Began is called when Julia starts on work that may take long, Ended after each step, and Output for each line that Julia prints.
	Began    func(work string)
	Ended    func(Step)
	Output   func(line string)
	Note     func(message string)
	Warn     func(message string)
	Progress func(artifacts.Progress)
}

// State says what became of a step.
type State string

// The states.
const (
	Done      State = "done"
	Unchanged State = "unchanged"
	Skipped   State = "skipped"
	Failed    State = "failed"
	Planned   State = "planned" // in a dry run
)

// Step is what one step did.
type Step struct {
	Name    string `json:"name"`
	State   State  `json:"state"`
	Message string `json:"message"`
	// Err is set if it failed.
	Err error `json:"-"`
}

func step(state State, format string, args ...any) Step {
	return Step{State: state, Message: fmt.Sprintf(format, args...)}
}

func failed(err error) Step { return Step{State: Failed, Message: err.Error(), Err: err} }

// Result is what [Run] did.
type Result struct {
	Steps []Step
	// Written lists what resolving and upgrading wrote, and Fixed is what the step "pin" did.
	Written []safefile.Rewrite
	Fixed   *plan.Fixed
	// Check is the project as it is left. In a dry run it is as it would be.
	Check *check.Check
}

// run is the state of one call of [Run].
type run struct {
	Options
	Result
	// cpu is the one to precompile for, or "" for this machine's.
	cpu string
	// lacks is what Julia last found missing. It is nil once a step has changed anything.
	lacks facts
	// hasNewPackages says that there is work to precompile, without asking Julia.
	hasNewPackages bool
}

// Run prepares the project of a check. After an error nothing has been changed.
func Run(ctx context.Context, c *check.Check, opts Options) (*Result, error) {
	r := &run{Options: opts, Result: Result{Check: c, Fixed: &plan.Fixed{Edit: &prefs.Edit{}}}}
	if !r.DryRun {
		defer r.awaitTurn(ctx)()
	}
	if err := r.meetJulia(ctx); err != nil {
		return nil, err
	}

	stoppedAt := ""
	for _, next := range []struct {
		name string
		do   func(context.Context) Step
	}{
		{"nodes", r.scanNodes},
		{"resolve", r.resolve},
		{"upgrade", r.upgrade},
		{"pin", r.pin},
		{"fetch", r.fetch},
		{"install", r.install},
		{"precompile", r.precompile},
	} {
		ended := step(Skipped, "%s failed", stoppedAt)
		if stoppedAt == "" {
			ended = r.take(ctx, next.do)
		}
		// The project may still work on other nodes without the upgrade.
		if ended.State == Failed && (next.name != "upgrade" || ctx.Err() != nil) {
			stoppedAt = next.name
		}
		ended.Name = next.name
		r.Steps = append(r.Steps, ended)
		r.Ended(ended)
	}
	if r.DryRun {
		r.Check = r.Check.Downloaded()
	}
	return &r.Result, nil
}

// take does a step, and then reads again what it may have changed.
func (r *run) take(ctx context.Context, do func(context.Context) Step) Step {
	ended := do(ctx)
	if !r.DryRun && (ended.State == Done || ended.State == Failed) {
		r.lacks = nil
		if err := r.gather(r.Check.Facts.Options); err != nil {
			return failed(err)
		}
	}
	if ctx.Err() != nil {
		return failed(context.Cause(ctx))
	}
	return ended
}

func (r *run) gather(opts predict.Options) error {
	config, err := prefs.Load(opts.Options)
	if err == nil {
		r.Check = r.Check.Of(config, opts)
	}
	return err
}

// awaitTurn waits for any other sync that writes into the depot, since two Pkgs remove each other's files.
// Where the depot cannot be locked it does not wait, and the steps report what is wrong with it.
func (r *run) awaitTurn(ctx context.Context) (release func()) {
	var depot *os.File
	if depots := r.Check.Config.Depots; len(depots) > 0 {
		_ = os.MkdirAll(depots[0], 0o777)
		depot, _ = os.Open(depots[0])
	}
	for try := 0; depot != nil && isTaken(depot) && ctx.Err() == nil; try++ {
		if try == 0 {
			r.Note("waiting for another cudapin sync that uses " + depot.Name())
		}
		time.Sleep(100 * time.Millisecond)
	}
	return func() { _ = depot.Close() }
}

func (r *run) scanNodes(context.Context) Step {
	if r.Scan == nil {
		return step(Skipped, "the nodes are taken as they are recorded or given")
	}
	set, err := r.Scan()
	switch {
	case errors.Is(err, nodes.ErrNoSlurm):
		return step(Skipped, "%s", err)
	case err != nil:
		// A workstation may have Slurm's programs and no cluster. The verdict then says what is not known.
		r.Warn("the node types were not learnt from Slurm: " + err.Error())
		return step(Skipped, "%s", err)
	case !set.HasTypes:
		return step(Unchanged, "Slurm shows no NVIDIA GPU that cudapin can name")
	}
	r.Check = r.Check.On(set)
	message := nodes.List(set.Names()) + " from Slurm; cudapin nodes scan --probe adds the drivers"
	if r.DryRun {
		return step(Planned, "%s", message)
	}
	return step(Done, "%s", message)
}

// ErrUnfit is the error of the step "pin" where no download would make the project work.
var ErrUnfit = errors.New("the project would not work, so nothing more is downloaded")

func (r *run) pin(ctx context.Context) Step {
	fixed, err := plan.Fix(ctx, r.Check, r.DryRun)
	if err != nil {
		return failed(err)
	}
	r.Fixed, r.Check = fixed, fixed.Left.Check
	if fixed.NotRemoved != nil {
		return failed(fixed.NotRemoved)
	}
	if fixed.Left.IsRefused || fixed.Left.WaitsForUser || !r.isWorthDownloading() {
		return failed(ErrUnfit)
	}

	message := "nothing here reads a pin"
	working := slices.IndexFunc(r.Check.Results, func(result *check.Result) bool { return !result.IsUnfit() })
	if outcome := r.Check.Results[max(working, 0)].Outcome; outcome != nil && r.Check.Facts.LoadsCUDA {
		message = outcome.String()
	}
	if reactant := r.Check.Results[0].Reactant; fixed.Done.Edit != nil && fixed.Done.Edit.Reactant != nil {
		message = "CUDA " + reactant.Version + " for Reactant; " + message
	}
	if fixed.Done.Why != "" {
		message += ", since " + fixed.Done.Why
	}
	switch {
	case len(fixed.Edit.Files)+len(fixed.Removed) == 0:
		return step(Unchanged, "%s", message)
	case r.DryRun:
		return step(Planned, "%s", message)
	}
	return step(Done, "%s", message)
}

// isWorthDownloading reports whether the project will work on some node. With no pin it must
// work on all that count, since Pkg would otherwise download whatever suits this machine.
func (r *run) isWorthDownloading() bool {
	summary := report.Sum(r.Check.Downloaded(), report.Policy{Ignore: r.Policy.Ignore})
	if pin := r.Check.Results[0].Pin; pin.Written.IsZero() && !pin.Local {
		return summary.OK
	}
	return slices.ContainsFunc(summary.Results, func(result *check.Result) bool { return !result.HasError() })
}
