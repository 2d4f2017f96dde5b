package detect

import (
	"errors"
	"fmt"

	"github.com/cudapin/cudapin/detect/cuda"
)

// Call is what a probe is asked to do.
type Call string

// The calls. None of them creates a CUDA context.
const (
	RuntimeVersion Call = "cudaRuntimeGetVersion"
	DriverVersion  Call = "cuDriverGetVersion"
	Devices        Call = "cuInit" // and then the compute capability and the name of each GPU
)

// Answer is what a probe found.
type Answer struct {
	// Status is what the function returned; 0 is success.
	Status int
	// Version is in CUDA's encoding, 1000×major + 10×minor.
	Version int
	GPUs    []cuda.Version
	// Names is parallel to GPUs, or shorter.
	Names []string
	// FromSMI reports whether nvidia-smi answered, so that the library was not tried.
	// Status is then what cuInit would return, or [NoAnswer].
	FromSMI bool
	// Message is a failure in nvidia-smi's own words, or says that the driver hangs or crashed.
	Message string
	// Unchecked says what is missing from the answer, as in [Driver].
	Unchecked []string
}

// outcome is the result of a call that has been made.
type outcome struct {
	answer Answer
	err    error
}

// probe makes a call at most once. A status other than success is an error, with the answer.
func (m *Machine) probe(o *object, call Call) (Answer, error) {
	if earlier, asked := o.answers[call]; asked {
		return earlier.answer, earlier.err
	}
	if o.defect != nil {
		return Answer{}, o.defect
	}
	if m.opts.Probe == nil {
		return Answer{}, errors.New("this build cannot load libraries")
	}

	answer, err := m.opts.Probe(o.path, call)
	if err == nil && answer.Status != 0 {
		err = answer.failure(call)
	}
	o.answers[call] = outcome{answer: answer, err: err}
	return answer, err
}

// failure describes a status other than success.
func (a Answer) failure(call Call) error {
	if a.Message != "" {
		return errors.New(a.Message)
	}
	if meaning, isKnown := statusMeanings[a.Status]; isKnown {
		return fmt.Errorf("%s returned status %d (%s)", call, a.Status, meaning)
	}
	return fmt.Errorf("%s returned status %d", call, a.Status)
}

const (
	statusStub  = 34
	statusNoGPU = 100
)

// statusMeanings explains the statuses of cuda.h that a misconfigured machine gives.
var statusMeanings = map[int]string{
	3:                   "the driver cannot initialize",
	statusStub:          "the driver is a stub",
	35:                  "no driver, or one that is too old",
	statusNoGPU:         "no GPU",
	101:                 "a device is invalid, as when CUDA_VISIBLE_DEVICES names one twice",
	304:                 "a call to the operating system failed",
	802:                 "the fabric manager is not running",
	int(KernelMismatch): "libcuda does not match the kernel's driver",
	int(GPUNotEligible): "this GPU cannot use a forward-compatible libcuda",
	999:                 "unknown cause; often the nvidia-uvm module is not loaded",
}
