package fleet

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A label is what a launcher puts before a line, to say where it comes from.
type label struct {
	kind labelKind
	name string
	// input is the number of the file, for a task: another file has other tasks of that number.
	input int
}

type labelKind int

const (
	noLabel labelKind = iota
	// hostLabel is "gpu012: ", from clush and pdsh.
	hostLabel
	// taskLabel is the number of a task or rank.
	taskLabel
	// nameLabel is any other name: that of a pod, or an argument of GNU parallel.
	nameLabel
	// programLabel is "srun: ", which looks like a host's label and is none.
	programLabel
)

// isSource reports whether the label names something that can send a report.
func (l label) isSource() bool { return l.kind != noLabel && l.kind != programLabel }

// nodeName returns the name of the node whose report calls it own. The name by
// which clush or pdsh reached it wins, since in a container its own may be anything.
func (l label) nodeName(own string) string {
	if l.kind == hostLabel {
		return l.name
	}
	return cmp.Or(own, l.name, "unnamed")
}

// programs are the words that start a message and look like the label of a host.
var programs = []string{
	"srun", "salloc", "sbatch", "slurmstepd", "qsub", "clush", "pdsh", "ssh", "mpirun", "mpiexec", "parallel",
	"bash", "-bash", "sh", "zsh", "cudapin", "error", "warning", "fatal", "note", "origin",
}

// labelForm is one launcher's label. The pattern's group is the name.
type labelForm struct {
	kind    labelKind
	pattern *regexp.Regexp
}

var labelForms = []labelForm{
	// kubectl logs --prefix
	{kind: nameLabel, pattern: regexp.MustCompile(`^\[pod/([^/\]]+)/[^\]]*\]`)},
	// Open MPI's mpirun --tag-output
	{kind: taskLabel, pattern: regexp.MustCompile(`^\[[^\],]*,(\d+)\]<std(?:out|err)>:`)},
	// MPICH's mpiexec -l
	{kind: taskLabel, pattern: regexp.MustCompile(`^\[(\d+)\]`)},
	// ansible
	{kind: nameLabel, pattern: regexp.MustCompile(`^([^\s{]+) \| `)},
	// GNU parallel --tag
	{kind: nameLabel, pattern: regexp.MustCompile(`^([^\s{]+)\t`)},
}

// chatter has the patterns of a launcher's routine messages.
var chatter = []string{
	`(?:srun|salloc): job \d+ (?:queued and waiting for resources|has been allocated resources)`,
	`srun: Job \d+ step creation (?:temporarily|still) disabled, retrying.*`,
	`srun: Step created for \S+.*`,
	`(?:srun|salloc): Requested partition configuration not available now`,
	`(?:srun|salloc): Required node not available \(down, drained or reserved\)`,
	`(?:srun|salloc): Waiting for (?:resource configuration|nodes to boot)`,
	`(?:srun|salloc): Nodes \S+ are ready for job`,
	`salloc: (?:Pending|Granted|Relinquishing) job allocation \d+`,
	`(?:cpu|mem)[-_]bind\S*=\S+ +- \S+, task +\d+ +\d+ \[\d+\]: mask 0x[0-9a-fA-F]+(?: set)?`,
	`Warning: Permanently added .* to the list of known hosts\.`,
	`(?:Shared connection|Connection) to \S+ closed\.`,
	`Pseudo-terminal will not be allocated because stdin is not a terminal\.`,
	`Warning: No xauth data; using fake authentication data for X11 forwarding\.`,
	`X11 forwarding request failed on channel \d+`,
	`Defaulted container ".*" out of: .*`,
	`pod ".*" deleted.*`,
	`\[WARNING\]: (?:Platform \S+ on host|Host) \S+ is using the discovered Python interpreter.*`,
	`\[DEPRECATION WARNING\]: .*`,
	`\[WARNING\]: Deprecation warnings can be disabled .*`,
}

// blamedHosts returns the folded list of the hosts that a launcher's error is about, or "".
func (in *input) blamedHosts(line []byte) string {
	match := in.launcherError.FindSubmatch(line)
	if match == nil {
		return ""
	}
	return string(bytes.Join(match[1:], nil)) // only one group has matched
}

var launcherErrors = []string{
	`srun: error: ([\w.-]+): tasks? \d`,
	`(?:clush|pdsh@\S+): ([\w.,\[\]-]+)(?: \(\d+\))?: `,
	`ssh: connect to host ([\w.-]+) port \d`,
	`ssh: Could not resolve hostname ([\w.-]+): `,
}

// cutLabel splits a line into its label and the text after it.
func cutLabel(line []byte) (label, []byte) {
	line = bytes.TrimLeft(line, " ")
	if name, text, found := cutColonLabel(line); found {
		return nestedLabel(name, text)
	}
	if !bytes.HasPrefix(line, []byte("{")) {
		for _, form := range labelForms {
			if match := form.pattern.FindSubmatch(line); match != nil {
				return label{kind: form.kind, name: string(match[1])}, bytes.TrimSpace(line[len(match[0]):])
			}
		}
	}
	return label{}, bytes.TrimSpace(line)
}

// nestedLabel goes on after a first label, for tools that run each other. The innermost host is kept.
func nestedLabel(name string, text []byte) (label, []byte) {
	for {
		inner, rest, found := cutColonLabel(text)
		// Before anything but a report, a word and a colon are part of the message.
		if !found || (!isNumber(inner) && !bytes.HasPrefix(rest, []byte("{"))) {
			break
		}
		text = rest
		if !isNumber(inner) {
			name = inner
		}
	}
	program, _, _ := strings.Cut(strings.ToLower(name), "@") // pdsh@login1
	switch {
	case isNumber(name):
		return label{kind: taskLabel, name: name}, text
	case slices.Contains(programs, program):
		return label{kind: programLabel, name: name}, text
	}
	return label{kind: hostLabel, name: name}, text
}

// cutColonLabel splits "12: TEXT" or "gpu012: TEXT", where the text may be empty.
func cutColonLabel(line []byte) (name string, text []byte, found bool) {
	const longestName = 255
	word, text, _ := bytes.Cut(line, []byte(" "))
	word, found = bytes.CutSuffix(word, []byte(":"))
	if !found || len(word) == 0 || len(word) > longestName || bytes.ContainsAny(word, "\t{\"[<") {
		return "", nil, false
	}
	return string(word), bytes.TrimSpace(text), true
}

func isNumber(s string) bool { return strings.Trim(s, "0123456789") == "" }
