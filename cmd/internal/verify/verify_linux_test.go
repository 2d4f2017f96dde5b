package verify

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/julia"
)

// play runs a shell script in Julia's place. When it prints "stop", the context ends.
func play(t *testing.T, commands string) (answer *Answer, shown []string) {
	t.Helper()
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	command := []string{"sh", "-c", `tell() { printf 'cudapin-verify\t%s\t%s\n' "$1" "$2"; }; ` + commands, "julia"}
	answer, err := Run(ctx, command, []string{"PATH=" + os.Getenv("PATH")}, func(_, line string) {
		shown = append(shown, line)
		if line == "stop" {
			cancel(errors.New("told to stop"))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return answer, shown
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct{ name, commands, step, message string }{
		{"done", `echo banner; tell step load; tell done`, "exit", ""},
		{"after half a line", `printf dots...; tell done`, "exit", ""},
		{"after a long line", `head -c 200000 /dev/zero | tr '\0' x; echo; tell done`, "exit", ""},
		{"silent", `true`, "start", "Julia exited with status 0 before it had done every step"},
		{"bad option", `echo unknown option >&2; exit 1`, "start", "Julia ended with exit status 1\n(Julia printed: unknown option)"},
		{"halfway", `tell step 'kernel 1'`, "kernel on GPU 1", "Julia exited with status 0 before it had done every step"},
		{"killed", `tell step load; kill -9 $$`, "load", "Julia ended with signal: killed"},
		{"crash at exit", `tell done; exit 139`, "exit", "Julia ended with exit status 139"},
		{"no message", `tell step 'kernel 0'; tell error; exit 1`, "kernel on GPU 0", "Julia threw an error with no message"},
		{"status lost by a wrapper", `tell step load; tell error one; tell error two`, "load", "one\ntwo"},
		{"stack trace", `printf '[ Info: why\nStacktrace:\n [1] f()\n   @ Main x.jl:1\n' >&2; tell error no`, "start", "no\n(Julia printed: [ Info: why)"},
		{"password", `echo GET http://me:s3cret@127.0.0.1/a; tell error http://t0ken@127.0.0.1`, "start", "http://***@127.0.0.1\n(Julia printed: GET http://***@127.0.0.1/a)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, _ := play(t, c.commands)
			if a.OK != (c.message == "") || a.Stopped || a.Step != c.step || a.Message() != c.message {
				t.Errorf("ok %v, stopped %v, step %q, message %q", a.OK, a.Stopped, a.Step, a.Message())
			}
		})
	}
}

func TestAWrapperThatEchoesTheScriptIsNoAnswer(t *testing.T) {
	a, _ := play(t, `printf '%s\n' "$@"`)
	if a.OK || a.Step != "start" || len(a.Output) != julia.KeptLines {
		t.Errorf("%+v", a)
	}
}

func TestNoProcessIsLeft(t *testing.T) {
	// One child has left the process group, and one has lost the environment. Both ignore SIGTERM.
	const children = `trap '' TERM; tell step load
		echo $(setsid sh -c 'echo $$; exec sleep 600 >&2' &) $(env -i sh -c 'echo $$; exec sleep 600 >&2' &) $$; `
	for ending, wantsOK := range map[string]bool{`echo stop; sleep 600`: false, `tell done`: true} {
		a, shown := play(t, children+ending)
		if a.OK != wantsOK || a.Stopped == wantsOK || a.Stopped && a.Reason != "told to stop" {
			t.Errorf("%s: %+v", ending, a)
		}
		pids := strings.Fields(shown[slices.Index(shown, "load")+1])
		if len(pids) != 3 {
			t.Fatalf("%s: shown: %q", ending, shown)
		}
		for _, pid := range pids {
			if command, _ := os.ReadFile("/proc/" + pid + "/cmdline"); len(command) > 0 {
				t.Errorf("%s: %q is left", ending, command)
			}
		}
	}
}
