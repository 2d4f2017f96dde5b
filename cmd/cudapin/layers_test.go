//go:build linux && amd64

package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// layers lists the packages from the bottom up. Each imports only those of lower layers, and its own subpackages.
var layers = [][]string{
	{"detect/cuda", "detect/fspath"},
	{"prefs/toml", "prefs/safefile", "detect/dynamic"},
	{"detect", "prefs/release"},
	{"prefs", "detect/probe"},
	{"artifacts", "cmd/internal/shell", "cmd/internal/wording"},
	{"cmd/internal/cache", "cmd/internal/julia", "cmd/internal/nodes", "cmd/internal/consumer"},
	{"cmd/internal/site", "cmd/internal/link", "cmd/internal/needs"},
	{"cmd/internal/predict"},
	{"cmd/internal/check"},
	{"cmd/internal/plan"},
	{"cmd/internal/report"},
	{"cmd/internal/audit", "cmd/internal/fleet", "cmd/internal/verify", "cmd/internal/prepare"},
	{"cmd/cudapin"},
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, pkg) })
}

func TestLayers(t *testing.T) {
	const module = "github.com/cudapin/cudapin/"
	list, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	fixture.Must(t, err)
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		pkg := strings.TrimPrefix(words[0], module)
		if strings.HasPrefix(pkg, "artifacts/") {
			pkg = "artifacts"
		}
		if layerOf(pkg) < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range words[1:] {
			own, isOwn := strings.CutPrefix(imported, module)
			if isOwn && !strings.HasPrefix(own, pkg+"/internal/") && layerOf(own) >= layerOf(pkg) {
				t.Errorf("%s imports %s", pkg, own)
			}
			// The rules get all that they know from the prediction.
			if pkg == "cmd/internal/check" && slices.Contains([]string{"os", "os/exec", "io/fs", "syscall"}, imported) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}
