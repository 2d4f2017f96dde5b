//go:build linux && amd64

package main

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// screenTypes is a cluster with three kinds of node.
const screenTypes = `
nodes.a100 = { driver = 550, gpus = "A100" }
nodes.h100 = { driver = 580, gpus = "H100" }
nodes.v100 = { driver = 535, gpus = "V100" }
`

// screens lists whole sessions on a terminal of 80 columns. Each has its golden file in testdata/screens.
var screens = []struct {
	name, julia, pin, types string
	packages                map[string]string
	commands                []string
}{
	{
		name: "fresh-clone", packages: map[string]string{"CUDA": "5.4.3", "CUDA_Runtime_jll": "0.14.1"}, types: screenTypes,
		commands: []string{"check", "versions", "sync --dry-run", "fix", "status", "check --on all"},
	},
	{
		name: "ready", packages: on511, types: strings.ReplaceAll(screenTypes, `"H100"`, `"H100", partitions = ["long", "short"]`),
		commands: []string{"fix", "check", "versions", "set 13.0", "check"},
	},
	{
		name: "other-julia", julia: "1.12.5", packages: map[string]string{"CUDA": "5.4.3", "GPUCompiler": "0.26.7"}, types: screenTypes,
		commands: []string{"check"},
	},
	{
		name: "local-mode", packages: map[string]string{"CUDA": "6.1.1", "CUDA_Driver_jll": "13.3.0"}, pin: fixture.Pin("12.9", true), types: screenTypes,
		commands: []string{"check", "fix --ignore artifact-missing"},
	},
	{
		name: "drift", packages: on511,
		commands: []string{"set 12.4", "check", "set --local --toolkit cuda", "check --toolkit cuda --driver 550 --gpu A100", "set 12.4 --no-project"},
	},
}

func TestScreens(t *testing.T) {
	mostLines := map[string]int{"check": 16, "versions": 14, "fix": 20}
	for _, c := range screens {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			s.env["NO_COLOR"] = "1"
			s.dir = s.path("home/app")
			s.installJulia(cmp.Or(c.julia, "1.10.4"))
			fixture.Uses(t, s.dir, "1.10.4", c.packages)
			fixture.Toolkit(t, s.path("home/app/cuda"), "12.6")
			s.write("home/app/LocalPreferences.toml", c.pin)
			s.write("home/.config/cudapin/nodes.toml", c.types)

			var session strings.Builder
			for _, command := range c.commands {
				words := strings.Fields("cudapin " + command)
				shown := s.onTerminalOf(80, words...)
				wantFit(t, shown, 80)
				if most := mostLines[words[1]]; most > 0 && strings.Count(shown, "\n") > most {
					t.Errorf("%s takes more than %d lines:\n%s", command, most, shown)
				}
				session.WriteString("$ cudapin " + command + "\n" + shown + "\n")
			}
			// The rows about this machine are left out.
			text := regexp.MustCompile(`(?m)^(host|cudapin|julia|depots) {2,}.*\n( {16,}.*\n)*`).ReplaceAllString(session.String(), "")
			golden(t, "testdata/screens/"+c.name+".txt", strings.ReplaceAll(text, "\r", ""))
		})
	}
}
