package wording_test

import (
	"math/rand"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

func TestShortIn(t *testing.T) {
	paths := wording.Paths{Dir: "/home/ann/my model", Home: "/home/ann/"}
	if os.PathSeparator != '/' {
		t.Skip("the samples are paths of Unix")
	}
	for sentence, want := range map[string]string{
		"/home/ann/my model/cuda lacks ptxas":    "./cuda lacks ptxas",
		"at /home/ann/a (/home/ann/b), /opt/c":   "at ~/a (~/b), /opt/c",
		"in /home/ann/my model":                  "in ~/my model",
		"/home/anna/a and /mnt/home/ann/a":       "/home/anna/a and /mnt/home/ann/a",
		`PATH=/home/ann/a:/home/ann/b`:           `PATH=/home/ann/a:/home/ann/b`,
		`"/home/ann/a" or '/home/ann/my model/'`: `"/home/ann/a" or '/home/ann/my model/'`,
	} {
		if got := paths.ShortIn(sentence); got != want {
			t.Errorf("%q became %q, want %q", sentence, got, want)
		}
	}
	for _, root := range []wording.Paths{{Dir: "/", Home: "/"}, {}} {
		if got := root.ShortIn("at /opt/cuda"); got != "at /opt/cuda" {
			t.Errorf("%+v gave %q", root, got)
		}
	}
}

func TestWrap(t *testing.T) {
	for _, test := range []struct {
		sentence        string
		firstRoom, room int
		want            string
	}{
		{sentence: "one two three four", firstRoom: 7, room: 10, want: "one two|three four"},
		{sentence: "a /very/long/path b", firstRoom: 5, room: 5, want: "a|/very/long/path|b"},
		{sentence: "/long/path b", firstRoom: 3, room: 12, want: "|/long/path b"},
		{sentence: "größe größe", firstRoom: 11, room: 11, want: "größe größe"},
		{sentence: "as in: cudapin set 12.4 --local does", firstRoom: 20, room: 20, want: "as in:|cudapin set 12.4 --local|does"},
		{sentence: "run `using CUDA` once", firstRoom: 10, room: 12, want: "run|`using CUDA`|once"},
		{sentence: "", firstRoom: 10, room: 10, want: ""},
	} {
		if got := strings.Join(wording.Wrap(test.sentence, test.firstRoom, test.room), "|"); got != test.want {
			t.Errorf("%q became %q, want %q", test.sentence, got, test.want)
		}
	}
}

func TestWrapLosesNoWord(t *testing.T) {
	words := []string{"a", "cudapin", "set", "--local", "`x", "y`", "longer,", "(12.4)", ""}
	keepsWords := func(picks []uint8, firstRoom int8, room uint8) bool {
		var chosen []string
		for _, pick := range picks {
			chosen = append(chosen, words[int(pick)%len(words)])
		}
		sentence := strings.Join(chosen, " ")
		wrapped := strings.Join(wording.Wrap(sentence, int(firstRoom), int(room)), "\n")
		return slices.Equal(strings.Fields(wrapped), strings.Fields(sentence))
	}
	if err := quick.Check(keepsWords, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}

func TestSumUp(t *testing.T) {
	names := strings.Fields("a b c d e f g")
	if got := wording.SumUp("needs "+wording.List(names)+" here", names, "check"); got != "needs a, b, c, d and 3 more (check --json names all) here" {
		t.Errorf("seven names gave %q", got)
	}
	if six := wording.List(names[:6]); wording.SumUp(six, names[:6], "check") != six {
		t.Error("six names were summed up")
	}
}
