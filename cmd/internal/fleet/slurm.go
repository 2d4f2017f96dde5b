package fleet

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
)

// srun --label cuts a longer line into pieces of this size, and labels each.
const slurmPiece = 1024

// partial is the pieces of a report so far.
type partial struct {
	text []byte
	at   position
}

// takePiece takes a line if it is a piece of a report.
func (in *input) takePiece(line []byte) bool {
	// Not cutLabel: a piece may begin with a blank, or with what looks like another label.
	const longestNumber = 20
	number, piece, found := bytes.Cut(bytes.TrimLeft(line, " "), []byte(": "))
	if !found || len(number) == 0 || len(number) > longestNumber || !isNumber(string(number)) {
		return false
	}
	task := label{kind: taskLabel, name: string(number), input: in.at.input}
	if bytes.HasPrefix(piece, reportStart) {
		in.abandon(task)
	}
	full := len(piece) == slurmPiece
	report := in.begun[task]
	if report == nil {
		if !full || piece[0] != '{' {
			return false
		}
		report = &partial{at: in.at}
		in.begun[task] = report
	}

	report.text = append(report.text, piece...)
	switch {
	case bytes.HasSuffix(report.text, []byte("}")) && in.accept([]label{task}, report.text):
		delete(in.begun, task)
	case !full || len(report.text) > lineLimit:
		in.abandon(task)
	}
	return true
}

// abandon gives up on the report that a task has begun, if any.
func (in *input) abandon(task label) {
	if report := in.begun[task]; report != nil {
		in.strays.reject(task, newLine(task, report.text, report.at))
		delete(in.begun, task)
	}
}

func (in *input) abandonAll() {
	earlier := func(a, b label) int { return in.begun[a].at.line - in.begun[b].at.line }
	for _, task := range slices.SortedFunc(maps.Keys(in.begun), earlier) {
		in.abandon(task)
	}
}

// exitLine follows each report that fails, since check then exits 1.
var exitLine = regexp.MustCompile(`^srun: error: ([\w.-]+): tasks? ([\d,-]+): Exited with exit code \d+$`)

type exit struct {
	host label
	// tasks is a list such as 0-3,7.
	tasks string
	line  Line
}

func (in *input) noteExit(line []byte) {
	match := exitLine.FindSubmatch(line)
	host := label{kind: hostLabel, name: string(match[1])}
	in.exits = append(in.exits, exit{host: host, tasks: string(match[2]), line: newLine(label{}, line, in.at)})
}

// settleExits accepts the exit of a host that has reported. Where reports have labels, each of the tasks must have.
func (in *input) settleExits() {
	if in.exits == nil {
		return
	}
	reported := map[string]bool{}
	for from := range in.strays.done {
		if from.kind == taskLabel && from.input == in.at.input {
			reported[from.name] = true
		}
	}
	for _, e := range in.exits {
		tasks := unfoldRanges(e.tasks, len(reported))
		allReported := tasks != nil && !slices.ContainsFunc(tasks, func(task string) bool { return !reported[task] })
		if len(reported) == 0 || allReported {
			in.strays.add(e.host, e.line)
		} else {
			in.strays.reject(e.host, e.line)
		}
	}
}
