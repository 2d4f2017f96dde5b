package fleet

import (
	"bytes"
	"maps"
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
		in.strays.expect(task)
		in.strays.reject(newStray(task, report.text, report.at))
		delete(in.begun, task)
	}
}

func (in *input) abandonAll() {
	earlier := func(a, b label) int { return in.begun[a].at.line - in.begun[b].at.line }
	for _, task := range slices.SortedFunc(maps.Keys(in.begun), earlier) {
		in.abandon(task)
	}
}
