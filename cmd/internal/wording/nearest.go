package wording

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// The costs of the typos that turn a name into a mistyped word.
const (
	costOfSwap   = 1 // the same letters in another order
	costOfEdit   = 2 // one letter added, dropped or changed
	costOfPrefix = 3 // one of the two is the start of the other
)

// Nearest returns the name that word may be a typo of, or "".
func Nearest(word string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	// The cost is quadratic in the length, and no name is longer than this.
	word = strings.ToLower(word[:min(len(word), 64)])
	cost := func(name string) int { return typoCost(word, strings.ToLower(name)) }
	best := slices.MinFunc(names, func(a, b string) int { return cost(a) - cost(b) })

	allowedEdits := max(1, len(word)/3)
	if cost(best) <= max(allowedEdits*costOfEdit, costOfPrefix) {
		return best
	}
	return ""
}

func typoCost(word, name string) int {
	sharesStart := strings.HasPrefix(name, word) || strings.HasPrefix(word, name)
	switch {
	case sortedLetters(name) == sortedLetters(word):
		return costOfSwap
	case sharesStart && len(word) >= 3:
		return costOfPrefix
	}
	return costOfEdit * levenshtein.ComputeDistance(word, name)
}

func sortedLetters(word string) string {
	letters := []byte(word)
	slices.Sort(letters)
	return string(letters)
}
