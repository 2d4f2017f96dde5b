package main

import (
	"runtime"
	"slices"
	"time"
)

const patience = 3 * time.Second

// quickCommands wait for nothing but a few files, the driver, or a lock.
var quickCommands = []string{"status", "check", "versions", "fix", "set", "get", "reset", "exec", "env", "detect", "nodes", "site"}

// noteIfSlow tells the user once if a quick command has not ended in time.
func (c *call) noteIfSlow() {
	// The note comes from another goroutine, so it must not flush standard output as c.err does.
	aside := *c.err
	aside.after = nil
	c.slow = time.AfterFunc(patience, func() {
		aside.prose(noteLabel, "still waiting; a filesystem or the driver may be slow")
	})
	// On Windows exec stays until its program ends. With --json, 2>&1 must be safe in a pipe.
	outlivesCheck := c.name == "exec" && runtime.GOOS == "windows"
	if !slices.Contains(quickCommands, c.name) || outlivesCheck || c.given.json {
		c.slow.Stop()
	}
}

// noteWaiting says who holds a lock, which explains the wait better.
func (c *call) noteWaiting(message string) {
	c.slow.Stop()
	c.say(noteLabel, "%s", message)
}
