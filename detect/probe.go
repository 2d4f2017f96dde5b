package detect

import (
	"errors"
	"fmt"
)

// Call is what a probe is asked to do.
type Call string

// The calls. None of them creates a CUDA context.
const (
	RuntimeVersion Call = "cudaRuntimeGetVersion"
	DriverVersion  Call = "cuDriverGetVersion"
	Devices        Call = "cuInit" // and then the compute capability of each GPU
)

// Answer is what a probe found.
type Answer struct {
	// Status is what the function returned; 0 is success.
	Status int
	// Version is in CUDA's encoding, 1000×major + 10×minor.
	Version int
	GPUs    []Version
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
		err = fmt.Errorf("%s returned status %d%s", call, answer.Status, statusNames[answer.Status])
	}
	if o.answers == nil {
		o.answers = map[Call]outcome{}
	}
	o.answers[call] = outcome{answer: answer, err: err}
	return answer, err
}

const statusStub = 34

// statusNames explains the statuses of cuda.h that a misconfigured machine gives.
var statusNames = map[int]string{
	statusStub:          " (the driver is a stub)",
	35:                  " (no driver, or one that is too old)",
	100:                 " (no GPU)",
	int(KernelMismatch): " (libcuda does not match the kernel's driver)",
	int(GPUNotEligible): " (this GPU cannot use a forward-compatible libcuda)",
}
