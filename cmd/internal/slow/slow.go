// Package slow tells which path this process is stuck on, as it is when a file
// server does not answer.
//
// It asks Linux what each thread is waiting for. So the code that reads files
// needs no hooks, and a run that ends in time pays for one timer and nothing else.
package slow

import (
	"slices"
	"time"
)

// samples is how many looks in a row must find the same path.
const samples = 4

// Watch calls report, once for each path, when a call on that path has taken about
// as long as patience. It does so from another goroutine, until the process ends.
// On systems that do not tell what a thread waits for, it never does.
func Watch(patience time.Duration, report func(path string)) {
	interval := patience / samples
	time.AfterFunc(interval, func() {
		var w watcher
		for {
			for _, path := range w.look(blockedPaths()) {
				report(path)
			}
			time.Sleep(interval)
		}
	})
}

type watcher struct {
	// seen counts the looks in a row, up to the last one, that found each path.
	seen     map[string]int
	reported []string
}

// look takes the paths that are being waited for, and returns those that are now due to be reported.
func (w *watcher) look(paths []string) (due []string) {
	seen := map[string]int{}
	for _, path := range paths {
		seen[path] = w.seen[path] + 1
		if seen[path] >= samples && !slices.Contains(w.reported, path) {
			w.reported = append(w.reported, path)
			due = append(due, path)
		}
	}
	w.seen = seen
	return due
}
