package probe

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseSMI(t *testing.T) {
	for _, c := range []struct{ name, text, variable, want string }{
		{name: "two GPUs", text: "8.0\n12.0\n", want: "status 0, [8.0 12.0]"},
		{name: "Windows line ends", text: "8.6\r\n", want: "status 0, [8.6]"},
		{name: "none", text: "No devices were found\n", want: "status 100, []"},
		{name: "nothing at all", want: "no compute capability"},
		{name: "an old driver", text: "Field \"compute_cap\" is not a valid field to query.\n\n", want: "not a valid field"},
		{name: "a GPU that fell off the bus", text: "8.0\n[N/A]\n", want: "[N/A]"},
		{name: "more than a number", text: "550.54.14\n", want: "no compute capability"},
		{name: "all hidden", text: "8.0\n", variable: "CUDA_VISIBLE_DEVICES=", want: "status 100, []"},
		{name: "some hidden, all alike", text: "8.0\n8.0\n", variable: "CUDA_VISIBLE_DEVICES=1", want: "status 0, [8.0 8.0]"},
		{name: "some hidden, and they differ", text: "3.5\n8.0\n", variable: "CUDA_VISIBLE_DEVICES=1", want: "cannot tell"},
	} {
		name, value, _ := strings.Cut(c.variable, "=")
		answer, err := parseSMI(c.text, map[string]string{name: value})
		got := fmt.Sprintf("status %d, %v", answer.Status, answer.GPUs)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
