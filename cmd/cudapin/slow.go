package main

import (
	"time"

	"github.com/cudapin/cudapin/cmd/internal/slow"
)

// watchSlowPaths says which path hangs, so that nobody is left staring at nothing.
func (p *process) watchSlowPaths() {
	// The note comes from another goroutine, so it must not flush standard output as p.err does.
	aside := *p.err
	aside.after = nil
	slow.Watch(2*time.Second, func(path string) {
		aside.prose(noteLabel, "still waiting for "+path+"; its filesystem is slow or does not answer")
	})
}
