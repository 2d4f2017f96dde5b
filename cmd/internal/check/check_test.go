package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/testdata/inmemory"
)

// trial is a project on a machine with no toolkit, no driver and no depot, checked for a declared node. No file is read.
type trial struct {
	version, local string
	// manifest holds NAME=VERSION words. If it is empty there is no Manifest.
	manifest    string
	driver, gpu string
	platform    string
}

func (c trial) evaluate(t *testing.T) *check.Result {
	t.Helper()
	facts := inmemory.Facts(c.version, c.local, c.manifest)
	return check.Run(facts, nodes.Alone(inmemory.Node(t, "declared", c.driver, c.gpu, c.platform)), nil).Results[0]
}

func TestRules(t *testing.T) {
	for _, c := range []struct {
		trial
		// want holds the codes of the errors and warnings, with a ! after each error.
		want string
	}{
		{trial{version: "12.5", manifest: "CUDA=5.4.3", driver: "550", gpu: "A100"}, ""},
		{trial{version: "12.6", manifest: "CUDA=5.4.3"}, "artifact-unavailable!"},
		{trial{version: "12.7"}, "version-unreleased artifact-unavailable!"},
		{trial{version: "11.2"}, ""},
		{trial{version: "13.5", manifest: "CUDA=6.3.0"}, "artifact-unavailable!"},
		{trial{version: "14.0", manifest: "CUDA_Runtime_jll=0.50.0"}, ""},
		{trial{version: "12.3", manifest: "CUDA=5.9.5", platform: "aarch64-linux-gnu-cuda_platform+jetson"}, "artifact-unavailable!"},
		{trial{version: "12.3", manifest: "CUDA=5.9.5", platform: "aarch64-linux-gnu"}, ""},
		{trial{version: "12.4", manifest: "CUDA=5.4.3", platform: "powerpc64le-linux-gnu"}, "artifact-unavailable!"},

		{trial{version: "12.5", manifest: "CUDA=5.8.2", driver: "580"}, "package-unsupported!"},
		{trial{version: "12.5", manifest: "CUDA=5.8.3", driver: "580"}, ""},
		{trial{version: "12.4", manifest: "CUDA=5.3.5", driver: "580"}, ""},
		{trial{version: "11.8", manifest: "CUDA=5.8.5", driver: "470", gpu: "K80"}, ""},
		{trial{version: "11.8", manifest: "CUDA=5.9.0"}, "package-unsupported!"},
		{trial{version: "12.8", manifest: "CUDA=5.7.1", gpu: "RTX 5090"}, "package-unsupported!"},
		{trial{version: "12.8", manifest: "CUDA=5.7.2", gpu: "RTX 5090"}, ""},
		{trial{version: "11.8", manifest: "CUDA=4.0.1", gpu: "L40S"}, ""},
		{trial{version: "13.0", manifest: "CUDA=5.9.1", gpu: "T4"}, ""},

		{trial{version: "12.4", manifest: "CUDA=5.9.5", driver: "470", gpu: "A100"}, "package-unsupported! driver-too-old!"},
		{trial{version: "13.0", manifest: "CUDA=5.9.5", driver: "525", gpu: "A100"}, "driver-too-old!"},
		{trial{version: "13.0", manifest: "CUDA=5.9.5", driver: "535", gpu: "A100"}, "driver-too-old"},
		{trial{version: "13.0", manifest: "CUDA=5.9.5", driver: "535", gpu: "RTX 3090"}, "driver-too-old!"},
		{trial{version: "12.5", manifest: "CUDA=6.4.0", driver: "11.4", gpu: "Xavier"}, "driver-too-old"},
		{trial{version: "10.2", manifest: "CUDA=6.4.0", driver: "10.2", gpu: "Nano"}, ""},
		{trial{version: "12.4", manifest: "CUDA=5.9.5", driver: "470", gpu: "V100"}, "package-unsupported! driver-too-old!"},
		{trial{version: "12.4", manifest: "CUDA=5.4.3", driver: "470", gpu: "V100"}, "driver-too-old"},
		{trial{version: "12.4", manifest: "CUDA=5.4.3", driver: "11.4", gpu: "Orin"}, "driver-too-old!"},
		{trial{version: "12.4", driver: "470", gpu: "A100"}, "driver-too-old!"},
		{trial{version: "11.8", driver: "525", gpu: "K80"}, "gpu-unsupported!"},
		{trial{version: "12.5", driver: "12.2", gpu: "Xavier"}, ""},

		{trial{manifest: "CUDA=5.11.3", driver: "580", gpu: "V100"}, "version-unpinned gpu-unsupported!"},
		{trial{manifest: "CUDA=6.2.0", driver: "580", gpu: "V100"}, "version-unpinned"},
		{trial{manifest: "CUDA=6.2.0", driver: "580", gpu: "V100,B200"}, "version-unpinned"},
		{trial{manifest: "CUDA=5.1.0", driver: "440"}, "version-unpinned package-unsupported! driver-too-old!"},

		// Only claims about what is newer than the tables are lowered.
		{trial{version: "14.0", manifest: "CUDA=7.0.0", driver: "650", gpu: "H100"}, "driver-too-old"},
		{trial{version: "14.0", manifest: "CUDA=7.0.0", driver: "580", gpu: "H100"}, "driver-too-old!"},
		{trial{version: "14.0", manifest: "CUDA=7.0.0", driver: "14.0", gpu: "sm_140"}, ""},
		{trial{version: "10.1", manifest: "CUDA=7.0.0"}, "artifact-unavailable"},
		{trial{version: "11.8", manifest: "CUDA=7.0.0", driver: "470", gpu: "K80"}, "package-unsupported"},
		{trial{version: "12.5", manifest: "CUDA=5.4.3", driver: "630", gpu: "H100"}, "package-unsupported!"},
		{trial{version: "12.9", manifest: "CUDA=7.0.0", driver: "650", gpu: "V100"}, "gpu-unsupported!"},
		{trial{version: "14.0", manifest: "CUDA=6.5.99", driver: "14.0"}, "artifact-unavailable!"},

		{trial{version: "12.9", manifest: "CUDA=5.9.6 CUDA_Driver_jll=13.2.1+0", driver: "580", gpu: "V100,A100"}, "known-fault!"},
		{trial{version: "12.9", manifest: "CUDA=5.9.6 CUDA_Driver_jll=13.2.1+0", driver: "580", gpu: "GTX 1080"}, ""},
		{trial{version: "12.9", manifest: "CUDA=5.9.6", driver: "580", gpu: "V100"}, ""},
		{trial{manifest: "CUDA=5.4.3", driver: "550", platform: "powerpc64le-linux-gnu"}, "version-unpinned artifact-unavailable!"},

		{trial{manifest: "Reactant_jll=0.0.371+0", driver: "580", gpu: "V100"}, "jll-unpinned gpu-unsupported!"},
		{trial{manifest: "Reactant_jll=0.0.371+0", driver: "470", gpu: "A100"}, "jll-unpinned driver-too-old!"},
		{trial{version: "13.0", local: "true", manifest: "Reactant_jll=0.0.371+0", driver: "535", gpu: "V100"}, "jll-unpinned"},

		{trial{version: "local", manifest: "CUDA=4.4.0"}, "toolkit-missing"},
		{trial{version: "local", local: "false", manifest: "CUDA=4.4.0"}, "pin-unread! toolkit-missing"},
		{trial{version: "local", manifest: "CUDA=5.4.3"}, "legacy-local version-unknown! toolkit-missing"},
	} {
		var got []string
		for _, finding := range c.evaluate(t).Findings {
			switch finding.Effect {
			case check.Fails:
				got = append(got, finding.Code+"!")
			case check.Risk:
				got = append(got, finding.Code)
			default:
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
	for _, rule := range check.Rules {
		if cause, remedy := rule.Doc(); cause == "" || remedy == "" {
			t.Errorf("%s is not in findings.md", rule.Code)
		}
	}
}
