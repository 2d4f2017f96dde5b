package release

import (
	"fmt"
	"slices"
	"testing"
)

func TestAllowed(t *testing.T) {
	for compat, want := range map[string]string{
		"4":               "4.0.0 to 4.4.2",
		"^4.1.1":          "4.1.1 to 4.4.2",
		"~5.4":            "5.4.0 to 5.4.3",
		"~5.8.1":          "5.8.1 to 5.8.5",
		"5":               "5.0.0 to 5.11.3",
		"=5.4.3":          "[5.4.3]",
		"= 5.8":           "[5.8.0]",
		"<4.1.2":          "4.0.0 to 4.1.1",
		"5.2 - 5.4":       "5.2.0 to 5.4.3",
		"5.7.1 - 5.8.2":   "5.7.1 to 5.8.2",
		" ~5.4,3, v4.4 ":  "4.4.0 to 5.4.3",
		"=5.4.3, =5.4.1":  "[5.4.1 5.4.3]",
		"~5.4, 70":        "5.4.0 to 5.4.3",
		">= 5.0, < 5.5":   "4.0.0 to 6.5.1", // A comma means "or".
		"70.1":            "[70.1.0]",
		">= 70":           "[70.0.0]",
		"≥70, 60":         "[60.0.0]",
		"3.12":            "[3.12.0]",
		"0.1":             "[0.1.0]",
		"":                "[]",
		"5,":              "[]",
		"> 5":             "[]",
		"5.2-5.4":         "[]",
		"5.x":             "[]",
		"5.4.3.1":         "[]",
		"5.4 - 5.2":       "[]",
		">= 5.0, < 5.5 x": "[]",
	} {
		list, ok := Allowed(compat)
		got := fmt.Sprint(list)
		if len(list) > 2 {
			got = fmt.Sprint(list[0], " to ", list[len(list)-1])
		}
		if got != want || ok != (len(list) > 0) {
			t.Errorf("Allowed(%q) = %s, %v; want %s", compat, got, ok, want)
		}
	}
}

func TestEveryRowIsARelease(t *testing.T) {
	all, _ := Allowed(">= 4")
	for _, row := range cudaJLs {
		if !slices.Contains(all, Parse(row.from)) {
			t.Errorf("lastPatches lacks %s", row.from)
		}
	}
}
