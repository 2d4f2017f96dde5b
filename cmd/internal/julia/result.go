package julia

import (
	"fmt"
	"os"
	"strings"
)

// KeptLines bounds the lines of an error, and of other output, that a result keeps.
const KeptLines = 12

// Result is how a script ended.
type Result struct {
	// OK is true if the script said that it was done, and Julia then exited with 0.
	OK bool
	// Stopped is true after a time-out or an interrupt.
	Stopped bool
	// Reason says why it failed.
	Reason string
	// Output is the end of what Julia and its packages printed, without stack traces.
	Output []string

	isDone bool
	thrown []string
}

// Message returns the reason for a failure, and then the output: some causes are only printed.
func (r *Result) Message() string {
	if r.OK {
		return ""
	}
	if len(r.Output) == 0 {
		return r.Reason
	}
	return r.Reason + "\n(Julia printed: " + strings.Join(r.Output, "\n") + ")"
}

// take reads one line of Julia's.
func (r *Result) take(line string, s Script) {
	printed, fact, isFact := strings.Cut(withoutSecrets(line, s.Environ), s.marker())
	if strings.TrimSpace(printed) != "" {
		s.Output(printed)
		if !isStackTrace(printed) {
			r.Output = append(r.Output, printed)
			r.Output = r.Output[max(0, len(r.Output)-KeptLines):]
		}
	}
	if !isFact {
		return
	}
	key, value, _ := strings.Cut(fact, "\t")
	r.isDone = r.isDone || key == "done"
	if key == "error" && len(r.thrown) < KeptLines && !isStackTrace(value) {
		r.thrown = append(r.thrown, value)
	}
	s.Fact(key, value)
}

// finish decides the result, once Julia has ended by itself.
func (r *Result) finish(state *os.ProcessState) {
	thrown := strings.TrimSpace(strings.Join(r.thrown, "\n"))
	switch {
	case thrown != "":
		r.Reason = thrown
	case r.thrown != nil:
		r.Reason = "Julia threw an error with no message"
	case !state.Success():
		r.Reason = fmt.Sprintf("Julia ended with %s", state)
	case !r.isDone:
		r.Reason = "Julia exited with status 0 before it had done every step"
	default:
		r.OK = true
	}
}

// isStackTrace reports whether a line is the heading of a stack trace, or a part of a frame such as " [3] f()".
func isStackTrace(line string) bool {
	text := strings.TrimSpace(line)
	isFrame := text != line && (strings.HasPrefix(text, "[") || strings.HasPrefix(text, "@ "))
	return isFrame || text == "Stacktrace:"
}
