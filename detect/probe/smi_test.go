package probe

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseSMI(t *testing.T) {
	const (
		k40   = "3.5, Tesla K40m, GPU-aa11\n"
		a100  = "8.0, NVIDIA A100-SXM4-80GB, GPU-bb22\n"
		lost  = "Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error\n"
		noGPU = "status 100, [] []"
	)
	for _, c := range []struct{ name, text, env, want string }{
		{name: "two GPUs", text: k40 + a100, want: `status 0, [3.5 8.0] ["Tesla K40m" "NVIDIA A100-SXM4-80GB"] []`},
		{name: "no names", text: "8.6\r\n12.0, [N/A], [N/A]\r\n", want: `status 0, [8.6 12.0] ["" ""] []`},
		{name: "none", text: "No devices were found\n", want: noGPU},
		{name: "the only one is lost", text: lost + "No devices were found\n", want: "status -1, []"},
		{name: "nothing at all", want: "error: nvidia-smi printed nothing"},
		{name: "an old driver", text: "Field \"compute_cap\" is not a valid field to query.\n\n", want: `error: nvidia-smi said "Field`},
		{name: "more than a number", text: "550.54.14\n", want: `error: nvidia-smi said "550.54.14"`},
		{name: "one fell off the bus", text: lost + a100, want: "status -1, []"},
		{name: "one has no capability", text: "8.0\n[N/A]\n", want: `status 0, [8.0] [""] [one of the GPUs: nvidia-smi said "[N/A]"`},
		{name: "no NVML", text: "Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 550.54\n", want: "status -1, []"},
		{name: "no module", text: "NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.\n", want: "status -1, []"},

		{name: "all hidden", text: a100, env: "CUDA_VISIBLE_DEVICES=", want: noGPU},
		{name: "a word", text: a100, env: "CUDA_VISIBLE_DEVICES=none", want: noGPU},
		{name: "a number too high", text: a100, env: "CUDA_VISIBLE_DEVICES=1", want: noGPU},
		{name: "a bad entry ends the list", text: a100 + a100, env: "CUDA_VISIBLE_DEVICES=0,-1,1", want: "status 0, [8.0] "},
		{name: "another node's UUID", text: a100, env: "CUDA_VISIBLE_DEVICES=GPU-cc", want: noGPU},
		{name: "a UUID", text: k40 + a100, env: "CUDA_VISIBLE_DEVICES=GPU-bb", want: "status 0, [8.0] "},
		{name: "a MIG slice", text: a100 + a100, env: "CUDA_VISIBLE_DEVICES=MIG-dd", want: "status 0, [8.0] "},
		{name: "one of two alike", text: a100 + a100, env: "CUDA_VISIBLE_DEVICES=1", want: "status 0, [8.0] "},
		{name: "one of two that differ", text: k40 + a100, env: "CUDA_VISIBLE_DEVICES=1", want: "error: they differ"},
		{name: "both of two that differ", text: k40 + a100, env: "CUDA_VISIBLE_DEVICES=0,1", want: "status 0, [3.5 8.0] "},
		{name: "in the order of the bus", text: k40 + a100, env: "CUDA_VISIBLE_DEVICES=1 CUDA_DEVICE_ORDER=PCI_BUS_ID", want: "status 0, [8.0] "},
		{name: "perhaps the lost one", text: a100 + lost, env: "CUDA_VISIBLE_DEVICES=1", want: "status -1, []"},
	} {
		env := map[string]string{}
		for pair := range strings.FieldsSeq(c.env) {
			name, value, _ := strings.Cut(pair, "=")
			env[name] = value
		}
		answer, err := parseSMI(c.text, env)
		got := fmt.Sprintf("status %d, %v %q %v", answer.Status, answer.GPUs, answer.Names, answer.Unchecked)
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
