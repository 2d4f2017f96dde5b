package fleet

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// pieces cuts a report as srun --label does, where the newline counts as a byte.
func pieces(task, length int) (lines []string) {
	text := fmt.Sprintf(`{"schema":1,"host":"n%d","ok":true,"pad":"%s`, task, strings.Repeat("a: {} ", length))[:length-2] + "\"}\n"
	for piece := range slices.Chunk([]byte(text), slurmPiece) {
		lines = append(lines, fmt.Sprintf("%2d: %s\n", task, strings.TrimSuffix(string(piece), "\n")))
	}
	return lines
}

func TestSlurmPiecesAreRejoined(t *testing.T) {
	for _, length := range []int{1023, 1024, 1025, 2048, 2049, 3000} {
		a, b, cut := pieces(1, length), pieces(12, length), pieces(3, 3000)[0]
		text := cut
		for i := range a {
			text += a[i] + b[i]
		}
		var f Fleet
		err := f.Read("in", strings.NewReader(text))
		if s := f.Summary(); err != nil || len(s.Groups) != 1 || Fold(s.Groups[0].Hosts) != "n[1,12]" || s.Unreadable != 1 || s.Lines[0].First != "in:1" {
			t.Errorf("length %d: %+v, %v", length, s, err)
		}
	}
}
