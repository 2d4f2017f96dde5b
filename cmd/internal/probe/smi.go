package probe

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
)

// statusNoGPU is what cuInit returns where it sees no GPU.
const statusNoGPU = 100

// askSMI lists the GPUs with the nvidia-smi on PATH.
func askSMI(environ []string) (detect.Answer, error) {
	env := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	program := detect.New(detect.Options{Env: env}).Program("nvidia-smi")
	if program == "" {
		return detect.Answer{}, errors.New("this build asks nvidia-smi for the GPUs, and it is not on PATH")
	}

	const standardOutput = 1
	var text []byte
	args := []string{program, "--query-gpu=compute_cap", "--format=csv,noheader"}
	err := run(args, environ, standardOutput, func(output io.Reader) (err error) {
		text, err = io.ReadAll(output)
		return err
	})
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return detect.Answer{}, fmt.Errorf("nvidia-smi %w", errTooSlow)
	}
	if err != nil {
		return detect.Answer{}, err
	}
	return parseSMI(string(text), env)
}

// parseSMI reads one compute capability a line, and gives the answer that cuInit would.
func parseSMI(text string, env map[string]string) (detect.Answer, error) {
	text = strings.TrimSpace(text)
	visible, masked := env["CUDA_VISIBLE_DEVICES"]
	allHidden := masked && (visible == "" || visible == "-1")
	if text == "No devices were found" || allHidden {
		return detect.Answer{Status: statusNoGPU}, nil
	}

	var gpus []detect.Version
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		var gpu detect.Version
		_, err := fmt.Sscanf(line, "%d.%d", &gpu.Major, &gpu.Minor)
		if err != nil || gpu.String() != line {
			return detect.Answer{}, fmt.Errorf("nvidia-smi said %q, which is no compute capability", line)
		}
		gpus = append(gpus, gpu)
	}

	// nvidia-smi ignores the variable, and numbers the GPUs in another order than CUDA.
	alike := len(slices.Compact(slices.Clone(gpus))) == 1
	if masked && !alike {
		return detect.Answer{}, errors.New("the GPUs differ, and nvidia-smi cannot tell which of them CUDA_VISIBLE_DEVICES selects")
	}
	return detect.Answer{GPUs: gpus}, nil
}
