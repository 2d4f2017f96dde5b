// Cudapin pins the CUDA toolkit of a Julia project or a whole site, and says
// when the machine no longer matches. Run "cudapin help", or see docs/reference.md.
package main

import (
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/cudapin/cudapin/detect/probe"
)

func main() { os.Exit(run(os.Args, "")) }

// run returns the exit status. Tests give a sysRoot, under which the system's directories then lie.
func run(args []string, sysRoot string) int {
	if probe.Serve(args) {
		return 0
	}
	c := &call{process: newProcess(sysRoot)}
	if slices.Contains(args, "exec") {
		// A reader of the findings that has gone must not keep a command from starting. The command gets the default back.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	}

	err := c.dispatch(args[1:])
	if flushErr := c.out.buffer.Flush(); flushErr != nil {
		err = flushErr
	}
	if err == nil {
		return 0
	}

	f := failureOf(err)
	if f.status == exitUsage && c.mustStart() {
		c.say(warningLabel, "nothing was checked: %v", f.err)
		f = failureOf(start(c.args, c.environ))
	}
	c.printFailure(f)
	if c.name == "exec" {
		// The lower statuses belong to the program that exec starts.
		return max(f.status, exitGate)
	}
	return f.status
}
