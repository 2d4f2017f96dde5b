// Cudapin pins the CUDA toolkit of a Julia project or a whole site, and says
// when the machine no longer matches. Run "cudapin help", or see docs/commands.md.
package main

import (
	"os"

	"github.com/cudapin/cudapin/detect/probe"
)

func main() { os.Exit(run(os.Args, "")) }

// run returns the exit status. Tests give a sysRoot, under which the system's directories then lie.
func run(args []string, sysRoot string) int {
	if probe.Serve(args) {
		return 0
	}
	p := newProcess(sysRoot)

	command, err := p.dispatch(args[1:])
	if flushErr := p.out.buffer.Flush(); flushErr != nil {
		err = flushErr
	}
	if err == nil {
		return 0
	}

	f := failureOf(err)
	p.printFailure(command, f)
	if command == "exec" {
		// The lower statuses belong to the program that exec starts.
		return max(f.status, exitGate)
	}
	return f.status
}
