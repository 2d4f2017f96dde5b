package slow

import (
	"strings"
	"testing"
)

func TestOnlyAPathThatStaysIsReported(t *testing.T) {
	var w watcher
	for i, step := range []struct{ blocked, due string }{
		{blocked: "/hung /hung /busy"},
		{blocked: "/hung /hung /busy"},
		{blocked: "/hung /hung"},
		{blocked: "/hung /hung /busy", due: "/hung"},
		{blocked: "/hung /busy"},
	} {
		if due := strings.Join(w.look(strings.Fields(step.blocked)), " "); due != step.due {
			t.Errorf("look %d gave %q, want %q", i, due, step.due)
		}
	}
}
