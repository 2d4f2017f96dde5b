package release

import (
	"slices"
	"strings"
	"testing"
)

func TestWhatDiscoveryNeeds(t *testing.T) {
	optional := []string{"cublasLt", "nvperf_host", "nvToolsExt", "ptxas", "compute-sanitizer"}
	for discovery, want := range map[string]string{
		"0.1.1": "nvToolsExt ptxas compute-sanitizer",
		"0.2.1": "nvperf_host nvToolsExt ptxas compute-sanitizer",
		"0.3.0": "nvperf_host nvToolsExt",
		"0.3.2": "nvperf_host ptxas compute-sanitizer",
		"0.3.5": "cublasLt nvperf_host ptxas compute-sanitizer",
		"1.0.0": "cublasLt nvperf_host compute-sanitizer",
		"2.1.0": "cublasLt nvperf_host ptxas",
		"":      "cublasLt nvperf_host ptxas",
	} {
		needs := SearchOf(Parse(discovery)).Needs
		if needs[0] != "cudart" {
			t.Errorf("%q starts with %s", discovery, needs[0])
		}
		needs = slices.DeleteFunc(needs, func(name string) bool { return !slices.Contains(optional, name) })
		if got := strings.Join(needs, " "); got != want {
			t.Errorf("%q needs %s, not %s", discovery, got, want)
		}
	}
}

func TestNamesThatDiscoveryTries(t *testing.T) {
	for _, c := range []struct{ discovery, library, names, want string }{
		{
			discovery: "2.0.0", library: "cudart",
			names: "libcudart.so.13 libcudart.so.12.4.127 libcudart.so.12 libcudart.so libcudart.so.11.0 libcudart.so.12 libcudart.so.15",
			want:  "libcudart.so libcudart.so.11.0 libcudart.so.12 libcudart.so.13",
		},
		{discovery: "0.2.3", library: "cudart", names: "libcudart.so.12 libcudart.so", want: "libcudart.so"},
		{discovery: "2.0.0", library: "cudnn", names: "libcudnn.so.8 libcudnn.so.9.1.0 libcudnn.so.9.13.0", want: "libcudnn.so.9.1.0"},
		{discovery: "2.0.0", library: "cupti", names: "libcupti.so.2026.1.0 libcupti.so.2024.1.1 libcupti.so.12", want: "libcupti.so.12 libcupti.so.2024.1.1"},
		{discovery: "0.2.4", library: "nvToolsExt", names: "libnvToolsExt.so.1", want: "libnvToolsExt.so.1"},
		{discovery: "0.2.3", library: "cudart", names: "cudart64_12.dll cudart64_110.dll cudart64_8.dll", want: "cudart64_110.dll cudart64_12.dll"},
		{discovery: "2.0.0", library: "nvperf_host", names: "nvperf_host.dll", want: "nvperf_host.dll"},
	} {
		tried := SearchOf(Parse(c.discovery)).Tried(c.library, strings.Fields(c.names))
		if got := strings.Join(tried, " "); got != c.want {
			t.Errorf("%s tries %s, not %s", c.discovery, got, c.want)
		}
	}
}
