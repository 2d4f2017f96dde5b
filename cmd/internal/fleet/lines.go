package fleet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const (
	lineLimit = 1 << 20
	// A line this long is taken for a stream that has none.
	hopeless = 64 * lineLimit
	// srun --label cuts a longer line into pieces of this size, and labels each.
	slurmPiece = 1024
)

// input is one file of lines.
type input struct {
	*Fleet
	name   string
	number int
	// begun holds, by Slurm's task number, the pieces of a report whose end is still to come.
	begun map[string]*partial
}

type partial struct {
	text   []byte
	number int
}

// Read takes one report from each line, after any label of srun, clush or pdsh.
func (f *Fleet) Read(name string, r io.Reader) error {
	if f.groups == nil {
		f.groups, f.memo = map[string]*Group{}, map[string]*Group{}
	}
	in := &input{Fleet: f, name: name, begun: map[string]*partial{}}
	defer func() {
		for _, task := range slices.Sorted(maps.Keys(in.begun)) {
			in.abandon(task)
		}
	}()
	lines := bufio.NewReaderSize(r, lineLimit+1)
	for {
		line, err := lines.ReadSlice('\n')
		if in.number++; !errors.Is(err, bufio.ErrBufferFull) {
			in.take(bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n"))
		} else {
			label, _ := cutLabel(line)
			in.refuse(label, []byte("a line longer than the limit of 1 MiB"), in.number)
		}
		for size := 0; errors.Is(err, bufio.ErrBufferFull); size += lineLimit {
			if size > hopeless {
				return nil
			}
			_, err = lines.ReadSlice('\n')
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (in *input) take(line []byte) {
	before, piece, _ := bytes.Cut(bytes.TrimLeft(line, " "), []byte(": "))
	task := string(before[:min(len(before), 20)])
	if task == "" || !isNumber(task) || piece == nil {
		in.whole(line)
		return
	}
	if bytes.HasPrefix(piece, []byte(`{"schema"`)) {
		in.abandon(task)
	}
	p := in.begun[task]
	switch {
	case p == nil && len(piece) == 0:
		return
	case p == nil && (len(piece) != slurmPiece || piece[0] != '{'):
		in.whole(line)
		return
	case p == nil:
		p = &partial{number: in.number}
		in.begun[task] = p
	}
	if p.text = append(p.text, piece...); bytes.HasSuffix(p.text, []byte("}")) && in.accept(task, p.text) {
		delete(in.begun, task)
	} else if len(piece) != slurmPiece || len(p.text) > lineLimit {
		in.abandon(task)
	}
}

func (in *input) whole(line []byte) {
	if label, text := cutLabel(line); len(text) > 0 && !in.accept(label, text) {
		in.refuse(label, text, in.number)
	}
}

func (in *input) abandon(task string) {
	if p := in.begun[task]; p != nil {
		in.refuse(task, p.text, p.number)
		delete(in.begun, task)
	}
}

func (in *input) refuse(label string, text []byte, number int) {
	in.reject(label, string(text[:min(len(text), 200)]), fmt.Sprintf("%s:%d", in.name, number))
}

// cutLabel splits "  12: TEXT" or "gpu012: TEXT". Where tools are nested, the innermost name is kept.
func cutLabel(line []byte) (label string, text []byte) {
	for text = bytes.TrimSpace(line); ; {
		before, after, found := bytes.Cut(text, []byte(": "))
		if !found || len(before) > 255 || bytes.ContainsAny(before, " {\"") {
			return label, text
		}
		after = bytes.TrimSpace(after)
		if label != "" && !isNumber(string(before)) && !bytes.HasPrefix(after, []byte("{")) {
			return label, text
		}
		if text = after; label == "" || !isNumber(string(before)) {
			label = string(before)
		}
	}
}

func isNumber(s string) bool { return strings.Trim(s, "0123456789") == "" }
