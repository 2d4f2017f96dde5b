package main

import (
	"time"

	"github.com/cudapin/cudapin/cmd/internal/slow"
)

// watchSlowPaths says which path hangs, so that nobody is left staring at nothing.
func (p *process) watchSlowPaths() {
	// The note comes from another goroutine, so it must not flush standard output as p.err does.
	aside := &process{err: &stream{file: p.err.file, env: p.env}}
	slow.Watch(2*time.Second, func(path string) {
		aside.say(noteLabel, "still waiting for %s; its filesystem is slow or does not answer", path)
	})
}
