package probe

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

// statusNoGPU is what cuInit returns where it sees no GPU.
const statusNoGPU = 100

// askSMI lists the GPUs with the nvidia-smi on PATH.
func askSMI(environ []string, limit time.Duration) (detect.Answer, error) {
	env := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	program := detect.New(detect.Options{Env: env}).Program("nvidia-smi")
	if program == "" {
		return detect.Answer{}, errors.New("this build asks nvidia-smi for the GPUs, and it is not on PATH")
	}

	text, err := querySMI(program, "compute_cap,name,uuid", environ, limit)
	if strings.HasPrefix(text, `Field "compute_cap"`) {
		// Before driver 510 there is no such field, and the name has to tell.
		text, err = querySMI(program, "name,uuid", environ, limit)
		text = withCapabilities(text)
	}
	if err != nil {
		return detect.Answer{}, err
	}
	return parseSMI(text, env)
}

func querySMI(program, fields string, environ []string, limit time.Duration) (string, error) {
	const standardOutput = 1
	var text []byte
	args := []string{program, "--query-gpu=" + fields, "--format=csv,noheader"}
	err := run(args, environ, standardOutput, limit, func(output io.Reader) (err error) {
		text, err = io.ReadAll(output)
		return err
	})
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = tooSlowError{what: "nvidia-smi", limit: limit}
	}
	return string(text), err
}

// withCapabilities puts the compute capability before each line that starts with the name of a known GPU.
func withCapabilities(text string) (lines string) {
	for line := range strings.Lines(text) {
		name, _, _ := strings.Cut(line, ",")
		if gpu, err := cuda.ProductOf(name); err == nil {
			line = gpu.Capability.String() + ", " + line
		}
		lines += line
	}
	return lines
}

// nvmlFailures are the words with which nvidia-smi says that it cannot reach the driver, or has lost a GPU.
var nvmlFailures = []string{"Failed to initialize NVML", "NVIDIA-SMI has failed", "NVIDIA-SMI couldn't find", "Unable to determine the device handle",
	"[GPU is lost]", "[GPU requires reset]"}

// listedGPU is one line of nvidia-smi.
type listedGPU struct {
	capability cuda.Version
	name, uuid string
}

// parseSMI reads one GPU a line, and gives the answer that cuInit would.
func parseSMI(text string, env map[string]string) (detect.Answer, error) {
	answer := detect.Answer{FromSMI: true}
	var gpus []listedGPU
	var unread []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		gpu, isGPU := parseLine(line)
		switch {
		case line == "No devices were found":
			answer.Status = statusNoGPU
			return answer, nil
		case slices.ContainsFunc(nvmlFailures, func(words string) bool { return strings.Contains(line, words) }):
			answer.Status, answer.Message = int(detect.NoAnswer), fmt.Sprintf("nvidia-smi said %q", line)
			return answer, nil
		case isGPU:
			gpus = append(gpus, gpu)
		case line != "":
			unread = append(unread, fmt.Sprintf("nvidia-smi said %q, which is no GPU that cudapin knows", line))
		}
	}

	if len(gpus) == 0 && len(unread) == 0 {
		return detect.Answer{}, errors.New("nvidia-smi printed nothing")
	}
	// A line that cannot be read may stand for a GPU, and so shift the numbers of the rest.
	isCUDAOrder := env["CUDA_DEVICE_ORDER"] == "PCI_BUS_ID" && len(unread) == 0
	if list, isSet := env["CUDA_VISIBLE_DEVICES"]; isSet {
		selected, isGuess := selectGPUs(gpus, list, isCUDAOrder)
		differs := func(gpu listedGPU) bool { return gpu.capability != gpus[0].capability }
		if isGuess && len(selected) < len(gpus) && slices.ContainsFunc(gpus, differs) {
			return detect.Answer{}, errors.New("they differ, and nvidia-smi cannot tell which of them CUDA_VISIBLE_DEVICES selects")
		}
		gpus = selected
	}

	if len(gpus) == 0 && len(unread) > 0 {
		return detect.Answer{}, errors.New(unread[0])
	}
	if len(gpus) == 0 {
		answer.Status = statusNoGPU
	}
	for _, gpu := range gpus {
		answer.GPUs = append(answer.GPUs, gpu.capability)
		answer.Names = append(answer.Names, gpu.name)
	}
	for _, problem := range slices.Compact(unread) {
		answer.Unchecked = append(answer.Unchecked, "one of the GPUs: "+problem)
	}
	return answer, nil
}

// parseLine reads "9.0, NVIDIA H100 80GB HBM3, GPU-5b1f...". Only the capability is required.
func parseLine(line string) (gpu listedGPU, ok bool) {
	capability, rest, _ := strings.Cut(line, ",")
	name, uuid, _ := strings.Cut(rest, ",")
	gpu.name, gpu.uuid = strings.TrimSpace(name), strings.TrimSpace(uuid)
	if strings.HasPrefix(gpu.name, "[") {
		gpu.name = "" // as in [N/A] and [Unknown Error]
	}
	_, err := fmt.Sscanf(capability, "%d.%d", &gpu.capability.Major, &gpu.capability.Minor)
	return gpu, err == nil && gpu.capability.String() == capability
}

// selectGPUs applies CUDA_VISIBLE_DEVICES, which nvidia-smi ignores. As in CUDA,
// the list ends at the first entry that names no GPU. isGuess reports whether an
// entry may mean another of the GPUs: by default CUDA numbers the fastest first.
func selectGPUs(gpus []listedGPU, list string, isCUDAOrder bool) (selected []listedGPU, isGuess bool) {
	for entry := range strings.SplitSeq(list, ",") {
		entry = strings.TrimSpace(entry)
		index := -1
		switch {
		case strings.HasPrefix(entry, "GPU-"):
			index = slices.IndexFunc(gpus, func(gpu listedGPU) bool { return strings.HasPrefix(gpu.uuid, entry) })
		case strings.HasPrefix(entry, "MIG-") && len(gpus) > 0:
			return gpus[:1], true // It is a slice of some GPU, and a process gets only one.
		default:
			_, _ = fmt.Sscanf(entry, "%d", &index)
		}
		if index < 0 || index >= len(gpus) {
			break
		}
		selected = append(selected, gpus[index])
		isGuess = isGuess || !isCUDAOrder && !strings.HasPrefix(entry, "GPU-")
	}
	return selected, isGuess
}
