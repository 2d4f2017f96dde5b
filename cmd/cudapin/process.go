package main

import (
	"bufio"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// process is all that cudapin takes from the system it runs on.
type process struct {
	// environ is the environment as it came, for child processes. env is the same by name.
	environ []string
	env     map[string]string
	// dir is the working directory, or "" if that was removed.
	dir     string
	sysRoot string
	out     *stream
	err     *stream
}

func newProcess(sysRoot string) *process {
	p := &process{environ: os.Environ(), sysRoot: sysRoot}
	p.env = variablesOf(p.environ)
	if _, isSet := p.env["HOME"]; !isSet {
		if home := passwdHome(sysRoot); home != "" {
			p.env["HOME"] = home
		}
	}
	// Not os.Getwd, which prefers $PWD: Julia searches upwards from the real directory.
	p.dir, _ = syscall.Getwd()

	paths := wording.Paths{Dir: p.dir, Home: p.env["HOME"]}
	p.out = &stream{file: os.Stdout, buffer: bufio.NewWriter(os.Stdout), env: p.env, paths: paths}
	p.err = &stream{file: os.Stderr, after: p.out, env: p.env, paths: paths, prefix: "cudapin: "}
	return p
}

func variablesOf(environ []string) map[string]string {
	env := make(map[string]string, len(environ))
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		env[name] = value
	}
	return env
}

// passwdHome returns the home that Julia takes when HOME is not set. It is "" for an unknown account.
func passwdHome(sysRoot string) string {
	const uidField, homeField, fieldCount = 2, 5, 7
	uid := strconv.Itoa(os.Geteuid())
	table, _ := os.ReadFile(sysRoot + "/etc/passwd")
	for line := range strings.Lines(string(table)) {
		fields := strings.Split(line, ":")
		if len(fields) == fieldCount && fields[uidField] == uid {
			return fields[homeField]
		}
	}
	return ""
}

// hostName returns "" if the name is unknown.
func hostName() string {
	name, _ := os.Hostname()
	return name
}
