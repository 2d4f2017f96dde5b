package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	node "github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// trial is a project on a machine with no toolkit and no driver, checked for a declared node.
type trial struct {
	// table is the body of the runtime's table.
	table string
	// manifest holds NAME=VERSION words. If it is empty there is no Manifest.
	manifest    string
	driver, gpu string
	platform    string
}

func (c trial) evaluate(t *testing.T) *Result {
	t.Helper()
	root := t.TempDir()
	var versions map[string]string
	if c.manifest != "" {
		versions = map[string]string{}
	}
	for word := range strings.FieldsSeq(c.manifest) {
		name, version, _ := strings.Cut(word, "=")
		versions[name] = version
	}
	fixture.Project(t, filepath.Join(root, "app"), "[CUDA_Runtime_jll]\n"+c.table+"\n", versions)
	env := map[string]string{"HOME": root, "JULIA_PKG_SERVER": ""}
	project, err := predict.LoadProject(prefs.Options{Env: env, Dir: root, Project: "app", Julia: "1.10.4"})
	fixture.Must(t, err)

	var declared node.Declared
	if c.driver != "" {
		declared.Driver, err = node.ParseDriver(c.driver)
		fixture.Must(t, err)
	}
	declared.GPUs, err = node.ParseGPUs(c.gpu)
	fixture.Must(t, err)
	declared.Platform = cmp.Or(c.platform, "x86_64-linux-gnu")
	return Run(predict.Julia(node.New(detect.Options{Env: env, Dir: root, SysRoot: root}, declared), project), Policy{})
}

// TestSelectionCases holds the outcome to what the real hook of each release selected.
func TestSelectionCases(t *testing.T) {
	var cases []struct {
		Name, Table, Driver, GPU string
		Outcomes                 map[string][2]string
	}
	fixture.Must(t, json.Unmarshal([]byte(fixture.Read(t, "../../../testdata/cases/selection.json")), &cases))
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			for runtime, want := range c.Outcomes {
				result := trial{table: c.Table, manifest: "CUDA_Runtime_jll=" + runtime, driver: c.Driver, gpu: c.GPU}.evaluate(t)
				got := [2]string{string(result.Outcome.Source), ""}
				if !result.Outcome.Version.IsZero() {
					got[1] = result.Outcome.Version.String()
				}
				if got != want {
					t.Errorf("%s: got %q, want %q", runtime, got, want)
				}

				asksForLocal := result.Project.Config.Runtime.Local.Value
				isDefeated := want[0] == "none" || asksForLocal != (want[0] == "local")
				if c.Table != "" && isDefeated && result.OK() {
					t.Errorf("%s: the pin gives %q, and yet the check passes", runtime, want)
				}
			}
		})
	}
}

func TestRules(t *testing.T) {
	pin := func(version string) string { return fmt.Sprintf("version = %q", version) }
	for _, c := range []struct {
		trial
		// want holds the codes of the errors and warnings, with a ! after each error.
		want string
	}{
		{trial{table: pin("12.5"), manifest: "CUDA=5.4.3", driver: "550", gpu: "A100"}, ""},
		{trial{table: pin("12.6"), manifest: "CUDA=5.4.3"}, "artifact-unavailable!"},
		{trial{table: pin("12.7")}, "version-unreleased artifact-unavailable!"},
		{trial{table: pin("11.2")}, ""},
		{trial{table: pin("13.5"), manifest: "CUDA=6.3.0"}, "artifact-unavailable!"},
		{trial{table: pin("14.0"), manifest: "CUDA_Runtime_jll=0.50.0"}, "artifact-missing"},
		{trial{table: pin("12.3"), manifest: "CUDA=5.9.5", platform: "aarch64-linux-gnu-cuda_platform+jetson"}, "artifact-unavailable!"},
		{trial{table: pin("12.3"), manifest: "CUDA=5.9.5", platform: "aarch64-linux-gnu"}, ""},
		{trial{table: pin("12.4"), manifest: "CUDA=5.4.3", platform: "powerpc64le-linux-gnu"}, "artifact-unavailable!"},

		{trial{table: pin("12.5"), manifest: "CUDA=5.8.2", driver: "580"}, "package-unsupported!"},
		{trial{table: pin("12.5"), manifest: "CUDA=5.8.3", driver: "580"}, ""},
		{trial{table: pin("12.4"), manifest: "CUDA=5.3.5", driver: "580"}, ""},
		{trial{table: pin("11.8"), manifest: "CUDA=5.8.5", driver: "470", gpu: "K80"}, ""},
		{trial{table: pin("11.8"), manifest: "CUDA=5.9.0"}, "package-unsupported!"},
		{trial{table: pin("12.8"), manifest: "CUDA=5.7.1", gpu: "RTX 5090"}, "package-unsupported!"},
		{trial{table: pin("12.8"), manifest: "CUDA=5.7.2", gpu: "RTX 5090"}, ""},
		{trial{table: pin("11.8"), manifest: "CUDA=4.0.1", gpu: "L40S"}, ""},
		{trial{table: pin("13.0"), manifest: "CUDA=5.9.1", gpu: "T4"}, ""},

		{trial{table: pin("12.4"), manifest: "CUDA=5.9.5", driver: "470", gpu: "A100"}, "package-unsupported! driver-too-old!"},
		{trial{table: pin("13.0"), manifest: "CUDA=5.9.5", driver: "525", gpu: "A100"}, "driver-too-old!"},
		{trial{table: pin("13.0"), manifest: "CUDA=5.9.5", driver: "535", gpu: "A100"}, "driver-too-old"},
		{trial{table: pin("13.0"), manifest: "CUDA=5.9.5", driver: "535", gpu: "RTX 3090"}, "driver-too-old!"},
		{trial{table: pin("12.5"), manifest: "CUDA=6.4.0", driver: "11.4", gpu: "Xavier"}, "driver-too-old"},
		{trial{table: pin("10.2"), manifest: "CUDA=6.4.0", driver: "10.2", gpu: "Nano"}, ""},
		{trial{table: pin("12.4"), manifest: "CUDA=5.9.5", driver: "470", gpu: "V100"}, "package-unsupported! driver-too-old!"},
		{trial{table: pin("12.4"), manifest: "CUDA=5.4.3", driver: "470", gpu: "V100"}, "driver-too-old"},
		{trial{table: pin("12.4"), manifest: "CUDA=5.4.3", driver: "11.4", gpu: "Orin"}, "driver-too-old!"},
		{trial{table: pin("12.4"), driver: "470", gpu: "A100"}, "driver-too-old!"},
		{trial{table: pin("11.8"), driver: "525", gpu: "K80"}, "gpu-unsupported!"},
		{trial{table: pin("12.5"), driver: "12.2", gpu: "Xavier"}, ""},

		{trial{manifest: "CUDA=5.11.3", driver: "580", gpu: "V100"}, "version-unpinned gpu-unsupported!"},
		{trial{manifest: "CUDA=6.2.0", driver: "580", gpu: "V100"}, "version-unpinned"},
		{trial{manifest: "CUDA=6.2.0", driver: "580", gpu: "V100,B200"}, "version-unpinned"},
		{trial{manifest: "CUDA=5.1.0", driver: "440"}, "version-unpinned package-unsupported! driver-too-old!"},

		// Only claims about what is newer than the tables are lowered.
		{trial{table: pin("14.0"), manifest: "CUDA=7.0.0", driver: "650", gpu: "H100"}, "driver-too-old"},
		{trial{table: pin("14.0"), manifest: "CUDA=7.0.0", driver: "580", gpu: "H100"}, "driver-too-old!"},
		{trial{table: pin("14.0"), manifest: "CUDA=7.0.0", driver: "14.0", gpu: "sm_140"}, ""},
		{trial{table: pin("10.1"), manifest: "CUDA=7.0.0"}, "artifact-unavailable"},
		{trial{table: pin("11.8"), manifest: "CUDA=7.0.0", driver: "470", gpu: "K80"}, "package-unsupported"},
		{trial{table: pin("12.5"), manifest: "CUDA=5.4.3", driver: "630", gpu: "H100"}, "package-unsupported!"},
		{trial{table: pin("12.9"), manifest: "CUDA=7.0.0", driver: "650", gpu: "V100"}, "gpu-unsupported!"},
		{trial{table: pin("14.0"), manifest: "CUDA=6.5.99", driver: "14.0"}, "artifact-unavailable!"},

		{trial{table: pin("12.9"), manifest: "CUDA=5.9.6 CUDA_Driver_jll=13.2.1+0", driver: "580", gpu: "V100,A100"}, "known-fault artifact-missing"},
		{trial{table: pin("12.9"), manifest: "CUDA=5.9.6 CUDA_Driver_jll=13.2.1+0", driver: "580", gpu: "GTX 1080"}, "artifact-missing"},
		{trial{table: pin("12.9"), manifest: "CUDA=5.9.6", driver: "580", gpu: "V100"}, ""},
		{trial{manifest: "CUDA=5.4.3", driver: "550", platform: "powerpc64le-linux-gnu"}, "version-unpinned artifact-unavailable!"},

		{trial{manifest: "Reactant_jll=0.0.371+0", driver: "580", gpu: "V100"}, "jll-unpinned gpu-unsupported!"},
		{trial{manifest: "Reactant_jll=0.0.371+0", driver: "470", gpu: "A100"}, "jll-unpinned driver-too-old!"},
		{trial{table: pin("13.0") + "\nlocal = \"true\"", manifest: "Reactant_jll=0.0.371+0", driver: "535", gpu: "V100"}, "jll-unpinned"},

		{trial{table: pin("local"), manifest: "CUDA=4.4.0"}, "toolkit-missing"},
		{trial{table: pin("local") + "\nlocal = \"false\"", manifest: "CUDA=4.4.0"}, "pin-unread! toolkit-missing"},
		{trial{table: pin("local"), manifest: "CUDA=5.4.3"}, "legacy-local version-unknown! toolkit-missing"},
	} {
		var got []string
		for _, finding := range c.evaluate(t).Findings {
			switch finding.Severity {
			case report.Error:
				got = append(got, finding.Code+"!")
			case report.Warning:
				got = append(got, finding.Code)
			case report.Note:
			}
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%+v: got %q, want %q", c.trial, got, c.want)
		}
	}
}

func TestPreviewIsNeverTheJLLsOwnChoice(t *testing.T) {
	if got := (trial{manifest: "CUDA=6.3.0", driver: "610"}).evaluate(t).Outcome.Version; got.String() != "13.3" {
		t.Errorf("got %s", got)
	}
}

func TestEveryRuleIsDocumented(t *testing.T) {
	for _, rule := range Rules {
		if rule.Doc == "" || rule.Remedy == "" {
			t.Errorf("%s lacks its Doc or its Remedy", rule.Code)
		}
	}
}
