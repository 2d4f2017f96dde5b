package nodes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/cudapin/cudapin/detect"
)

// ErrNoSlurm means that there is no Slurm to ask.
var ErrNoSlurm = errors.New("there is no Slurm here: sinfo is not on PATH")

// outputLimit is room for the answer about some 60,000 nodes.
const outputLimit = 64 << 20

// slurm runs Slurm's programs. No shell sees their arguments.
type slurm struct {
	env     map[string]string
	environ []string
	// patience is how long a question may take.
	patience time.Duration
}

// newSlurm drops Slurm's variables: SINFO_PARTITION would hide nodes, and inside a job srun would run on the job's own node.
func newSlurm(env map[string]string, patience time.Duration) slurm {
	s := slurm{env: env, patience: patience}
	kept := []string{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_ACCOUNT", "SLURM_QOS"}
	for name, value := range env {
		program, _, _ := strings.Cut(name, "_")
		if slices.Contains(kept, name) || !slices.Contains([]string{"SLURM", "SRUN", "SINFO", "SCONTROL", "SCANCEL"}, program) {
			s.environ = append(s.environ, name+"="+value)
		}
	}
	s.environ = append(s.environ, fmt.Sprint("SLURM_EXIT_IMMEDIATE=", statusNotStarted))
	return s
}

// program searches PATH, and returns "" if the program is not there. Jobs start at once, so they share no Machine.
func (s slurm) program(name string) string {
	return detect.New(detect.Options{Env: s.env}).Program(name)
}

// command finds the program, and ends it with SIGTERM, on which srun takes its job back.
func (s slurm) command(ctx context.Context, words []string) (*exec.Cmd, error) {
	program := s.program(words[0])
	if program == "" {
		return nil, fmt.Errorf("%s is not on PATH", words[0])
	}
	cmd := exec.CommandContext(ctx, program, words[1:]...)
	cmd.Env, cmd.WaitDelay = s.environ, 2*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd, nil
}

// run returns a program's standard output. Its error has the program's last words.
func (s slurm) run(ctx context.Context, limit time.Duration, words ...string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%s did not answer within %s", words[0], limit))
	defer cancel()
	cmd, err := s.command(ctx, words)
	if err != nil {
		return "", err
	}
	var stdout, stderr limitedText
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case stdout.isCut:
		return "", fmt.Errorf("%s printed more than %d MiB", words[0], outputLimit>>20)
	case err != nil:
		said := strings.Split(strings.TrimSpace(cmp.Or(stderr.text.String(), stdout.text.String())), "\n")
		return "", fmt.Errorf("%s failed (%w): %.400s", words[0], err, strings.Join(said[max(len(said)-3, 0):], "; "))
	}
	return stdout.text.String(), nil
}

type limitedText struct {
	text  strings.Builder
	isCut bool
}

func (l *limitedText) Write(p []byte) (int, error) {
	if l.isCut = l.text.Len()+len(p) > outputLimit; l.isCut {
		return 0, errors.ErrUnsupported
	}
	return l.text.Write(p)
}

// host is one node as Slurm describes it.
type host struct {
	name, state, gres, features string
	// arch is "" until the node has registered.
	arch string
	// open holds those of the partitions that start jobs.
	partitions, open []string
}

// hosts lists the nodes that the user may see. sinfo leaves out the partitions that are closed to them, and only scontrol has the architecture.
func (s slurm) hosts(ctx context.Context) ([]*host, error) {
	if s.program("sinfo") == "" {
		return nil, ErrNoSlurm
	}
	listing, err := s.run(ctx, s.patience, "sinfo", "-h", "-N", "-o", "%N|%R|%a|%T|%G|%f")
	if err != nil {
		return nil, err
	}
	hosts, byName, err := parseSinfo(listing)
	if err != nil || hosts == nil {
		return nil, err
	}
	details, err := s.run(ctx, s.patience, "scontrol", "-o", "show", "node")
	if err != nil {
		return nil, err
	}
	return hosts, addArchitectures(byName, details)
}

func parseSinfo(text string) (hosts []*host, byName map[string]*host, err error) {
	byName = map[string]*host{}
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		fields := strings.SplitN(strings.ReplaceAll(line, "(null)", ""), "|", 6)
		if len(fields) < 6 || fields[0] == "" || !slices.Contains([]string{"up", "down", "drain", "inact", "inactive", "n/a"}, fields[2]) {
			return nil, nil, fmt.Errorf("line %d of sinfo's answer describes no node: %.120q", i+1, line)
		}
		h := byName[fields[0]]
		if h == nil {
			h = &host{name: fields[0], state: fields[3], gres: fields[4], features: fields[5]}
			hosts, byName[h.name] = append(hosts, h), h
		}
		h.partitions = append(h.partitions, fields[1])
		if fields[2] == "up" {
			h.open = append(h.open, fields[1])
		}
	}
	return hosts, byName, nil
}

// addArchitectures reads only the start of each line, since later fields such as Reason are free text.
func addArchitectures(byName map[string]*host, text string) error {
	found := false
	for line := range strings.Lines(text) {
		rest, isNode := strings.CutPrefix(line, "NodeName=")
		name, rest, _ := strings.Cut(rest, " ")
		second, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
		if arch, hasArch := strings.CutPrefix(second, "Arch="); isNode && hasArch && byName[name] != nil {
			byName[name].arch = arch
		}
		found = found || isNode
	}
	if !found {
		return fmt.Errorf("scontrol's answer describes no node: %.120q", text)
	}
	return nil
}

// readiness is higher where a job starts sooner, and 0 where none should be sent.
// A mark after the state means trouble, or with ~ a node that a job would boot, which can cost money.
func (h *host) readiness() int {
	if h.open == nil {
		return 0
	}
	// The marks - and + only say that other jobs are planned or ending.
	return 1 + slices.Index([]string{"allocated", "completing", "planned", "mixed", "idle"}, strings.TrimRight(h.state, "-+"))
}

// isInService is true also of a node that is powered off, since a job boots it.
func (h *host) isInService() bool {
	return !slices.ContainsFunc([]string{"down", "drain", "fail"}, func(state string) bool { return strings.HasPrefix(h.state, state) })
}
