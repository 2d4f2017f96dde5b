//go:build linux && amd64

package main

import (
	"encoding/json"
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cudapin/cudapin/detect/probe"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: repository + "/testdata/script", Cmds: scriptCommands, UpdateScripts: *update,
		Condition: func(name string) (bool, error) { return name == "dlopen" && probe.CanLoad, nil },
		Setup: func(env *testscript.Env) error {
			for name, value := range bareMachine(t, env.WorkDir) {
				env.Setenv(name, value)
			}
			server := fixture.NewServer()
			env.Defer(server.Close)
			env.Values["server"], env.Values["snapshot"] = server, new(string)
			env.Setenv("SERVER", server.URL)
			return nil
		}})
}

// scriptCommands are documented in testdata/README.md.
var scriptCommands = map[string]func(ts *testscript.TestScript, negated bool, args []string){
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		status := 0
		if err := ts.Exec(args[1], args[2:]...); err != nil {
			exit, ok := errors.AsType[*exec.ExitError](err)
			if !ok {
				ts.Check(err)
			}
			status = exit.ExitCode()
		}
		if strconv.Itoa(status) != args[0] {
			ts.Fatalf("exit status %d", status)
		}
	},
	"json": func(ts *testscript.TestScript, _ bool, args []string) {
		for i := 0; i < len(args); i += 2 {
			if got := query(json.RawMessage(ts.ReadFile("stdout")), strings.Split(args[i], ".")); got != args[i+1] {
				ts.Fatalf("%s is %s", args[i], got)
			}
		}
	},
	"project": func(ts *testscript.TestScript, _ bool, args []string) {
		fixture.Write(ts, ts.MkAbs(args[0]+"/Project.toml"), fixture.Listing)
		fixture.Write(ts, ts.MkAbs(args[0]+"/LocalPreferences.toml"), fixture.Pin(args[1], len(args) > 2))
	},
	"uses": func(ts *testscript.TestScript, _ bool, args []string) {
		versions := map[string]string{}
		for _, arg := range args[1:] {
			name, version, _ := strings.Cut(arg, "=")
			versions[name] = version
		}
		julia := versions["julia"]
		delete(versions, "julia")
		fixture.Uses(ts, ts.MkAbs(args[0]), julia, versions)
	},
	"standin": func(ts *testscript.TestScript, _ bool, args []string) {
		fixture.Standin(ts, ts.MkAbs(args[0]), ts.MkAbs(args[1]))
	},
	"cache": func(ts *testscript.TestScript, _ bool, args []string) {
		paths := fixture.Cache(ts, ts.MkAbs(args[0]), args[1])
		ts.Setenv("JI", paths[0])
		ts.Setenv("SO", strings.TrimSuffix(paths[0], ".ji")+".so")
	},
	"toolkit": func(ts *testscript.TestScript, _ bool, args []string) {
		fixture.Toolkit(ts, ts.MkAbs(args[0]), args[1])
	},
	"tree": func(ts *testscript.TestScript, _ bool, args []string) {
		fixture.Tree(ts, ts.MkAbs(args[0]), strings.Join(args[1:], " "))
	},
	"cudart": func(ts *testscript.TestScript, _ bool, args []string) {
		fixture.Write(ts, ts.MkAbs(args[0]), fixture.Cudart(args[1], args[2]))
	},
	"driver": func(ts *testscript.TestScript, _ bool, args []string) {
		fixture.Write(ts, ts.MkAbs(args[0]), fixture.Driver(args[1], args[2]))
	},
	"elf": func(ts *testscript.TestScript, _ bool, args []string) {
		var l fixture.Library
		for _, arg := range args[1:] {
			if dirs, ok := strings.CutPrefix(arg, "runpath="); ok {
				l.Runpath = dirs
			} else if dirs, ok := strings.CutPrefix(arg, "rpath="); ok {
				l.Rpath = dirs
			} else if name, ok := strings.CutPrefix(arg, "soname="); ok {
				l.Soname = name
			} else {
				l.Needed = append(l.Needed, arg)
			}
		}
		fixture.Write(ts, ts.MkAbs(args[0]), l.Bytes())
	},
	"fifo": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(syscall.Mkfifo(ts.MkAbs(args[0]), 0o644))
	},
	"offer": func(ts *testscript.TestScript, _ bool, args []string) {
		text := ""
		for _, version := range args[2:] {
			a := fixture.Pack(map[string]string{"content": args[1] + " " + version + "\n"})
			text += a.TOML(args[1], strings.TrimPrefix(version, "any"), ts.Value("server").(*fixture.Server).Put("/"+a.Tree, a.Archive))
			ts.Setenv(args[1]+"_"+strings.ReplaceAll(version, ".", "_"), a.Tree)
		}
		fixture.Write(ts, ts.MkAbs(args[0]), text)
	},
	"requests": func(ts *testscript.TestScript, _ bool, args []string) {
		if n := len(ts.Value("server").(*fixture.Server).Requests()); strconv.Itoa(n) != args[0] {
			ts.Fatalf("%d requests", n)
		}
	},
	"snapshot": func(ts *testscript.TestScript, _ bool, _ []string) {
		*ts.Value("snapshot").(*string) = fixture.Snapshot(ts, ts.Getenv("WORK"))
	},
	"unchanged": func(ts *testscript.TestScript, _ bool, _ []string) {
		if now := fixture.Snapshot(ts, ts.Getenv("WORK")); now != *ts.Value("snapshot").(*string) {
			ts.Fatalf("files changed:\n%s", now)
		}
	},
}

// query follows keys and indexes into JSON; * takes every element. Strings lose their quotes.
func query(value json.RawMessage, path []string) string {
	var text string
	var array []json.RawMessage
	var object map[string]json.RawMessage
	switch {
	case len(path) == 0 && string(value) != "null" && json.Unmarshal(value, &text) == nil:
		return text
	case len(path) == 0:
		return string(value)
	case json.Unmarshal(value, &array) == nil:
		var parts []string
		for i, element := range array {
			if path[0] == "*" || path[0] == strconv.Itoa(i) {
				parts = append(parts, query(element, path[1:]))
			}
		}
		return strings.Join(parts, ",")
	case json.Unmarshal(value, &object) == nil && object[path[0]] != nil:
		return query(object[path[0]], path[1:])
	}
	return "(absent)"
}
