package wording_test

import (
	"math/rand"
	"slices"
	"strings"
	"testing"
	"testing/quick"

	"github.com/cudapin/cudapin/cmd/internal/wording"
)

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
		{sentence: "", firstRoom: 10, room: 10, want: ""},
	} {
		if got := strings.Join(wording.Wrap(test.sentence, test.firstRoom, test.room), "|"); got != test.want {
			t.Errorf("%q became %q, want %q", test.sentence, got, test.want)
		}
	}
}

func TestWrapLosesNoWord(t *testing.T) {
	words := []string{"a", "set", "--local", "longer,", "(12.4)", ""}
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

func TestSentenceLeavesNamesAlone(t *testing.T) {
	for clause, want := range map[string]string{
		"load it": "Load it.", "cudapin fix does": "cudapin fix does.", `compat = "false" helps`: `compat = "false" helps.`, "h100 is out": "h100 is out.",
	} {
		if got := wording.Sentence(clause); got != want {
			t.Errorf("%q became %q", clause, got)
		}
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
