package detect

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
)

// Driver is the NVIDIA driver as a program here would load it.
type Driver struct {
	// Version is the driver's own number, such as "560.28.03", or "" if unknown.
	Version string
	// CUDA is the newest release that it fully supports, or zero if unknown.
	CUDA cuda.Version
	// Path is the fully resolved path of libcuda.
	Path string
	// Stub reports whether Path is only a stand-in for linking against.
	Stub bool
	// GPUs holds each GPU's compute capability. It is empty and not nil where there
	// is certainly no GPU, and nil where they were not asked for or a fault hides them.
	GPUs []cuda.Version
	// GPUNames is parallel to GPUs, and has the driver's name for each, or "".
	GPUNames []string
	// Dir is the directory in which libcuda was found, with links unresolved.
	Dir string
	// Kernel is the number of the kernel's module, or "" if none is loaded.
	Kernel string
	// Fault says why this libcuda cannot start here, where that is known.
	Fault DriverFault
	// Reason says in a few words what Fault means, or else why there is no GPU.
	Reason string
	// Unchecked says what could not be found out, each as "subject: why".
	Unchecked []string
	// HasDevice reports whether this machine has a GPU's device, whatever the library makes of it.
	HasDevice bool
	// HidesWSL reports whether this is WSL and the loader takes a libcuda other than WSL's own.
	HidesWSL bool
	// Unreachable reports whether the loader does not search Dir, as on NixOS.
	Unreachable bool
}

// DriverFault is a reason why a driver cannot start. A positive value is the status that cuInit returns.
type DriverFault int

// The faults that have a name. Any other failure of cuInit is a fault too, except "no GPU".
const (
	NoAnswer       DriverFault = -1 // it hangs, crashes or has lost a GPU, or nvidia-smi cannot reach it
	NoFault        DriverFault = 0
	KernelMismatch DriverFault = 803 // libcuda does not fit the kernel's module
	GPUNotEligible DriverFault = 804 // libcuda is newer than the module, which only data-centre GPUs allow
)

const (
	driverSoname = "libcuda.so.1"
	wslDir       = "/usr/lib/wsl"
	wslDevice    = "/dev/dxg"

	visibleDevices = "CUDA_VISIBLE_DEVICES"
)

// driverDirs hold the driver on WSL, Jetson and NixOS, where the loader's cache may not tell.
var driverDirs = []string{wslDir + "/lib", "/usr/lib/aarch64-linux-gnu/nvidia", "/run/opengl-driver/lib"}

// deviceNodes exist where there is a GPU: on Linux, WSL and Jetson.
var deviceNodes = []string{"/dev/nvidiactl", wslDevice, "/dev/nvhost-gpu", "/dev/nvgpu"}

// Driver returns the driver, or nil if there is no libcuda. It probes for the
// version only if files do not tell it, and starts the driver only where device
// nodes exist, because cuInit tries to create them.
func (m *Machine) Driver() *Driver {
	path, reachable := m.findDriver()
	if path == "" {
		return nil
	}
	library := m.disk.inspect(path)
	d := &Driver{Path: library.resolved(), Dir: filepath.Dir(path), Unreachable: !reachable, HasDevice: m.hasDeviceNode()}
	if library.stub || inStubs(path) || inStubs(d.Path) {
		d.Stub = true
		return d
	}

	_, suffix, _ := strings.Cut(filepath.Base(d.Path), ".so.")
	if named, err := ParseDriver(suffix); err == nil && named.Version != "" {
		d.Version, d.CUDA = named.Version, named.CUDA
	}
	d.HidesWSL = m.hidesWSL(library, d.Version)

	kernel := m.kernelDriver()
	if d.Version == "" || isNewerThanTable(d.Version) {
		answer, err := m.probe(library, DriverVersion)
		if answer.Status == statusStub {
			d.Stub = true
			return d
		}
		if d.Version == "" {
			d.Version, d.CUDA = kernel.Version, kernel.CUDA
		}
		if told := cuda.Decode(answer.Version); err == nil && !told.IsZero() {
			d.CUDA = told
		}
	}
	d.Kernel = kernel.Version
	m.checkDriver(d, library)
	return d
}

// checkDriver fills in the fault and the GPUs.
//
// A libcuda that is older than the kernel's module never works. A newer one
// works on some GPUs, as NVIDIA's forward-compatible package does, so only
// starting it tells for certain.
func (m *Machine) checkDriver(d *Driver, library *object) {
	order := 0
	if d.Kernel != "" {
		order = slices.Compare(numbers(d.Version), numbers(d.Kernel))
	}
	isOlder, isNewer := order < 0, order > 0
	absence := m.whyNoGPU()

	// A newer libcuda in the system's own place is an upgrade that awaits a reboot, unless it starts.
	mismatches := isOlder || isNewer && !isForwardCompatible(d.Path)
	if !isOlder && (absence == "" || isNewer && d.HasDevice) {
		answer, err := m.probe(library, Devices)
		m.takeAnswer(d, answer, err)
		hasAnswered := err == nil || answer.Status > 0
		if hasAnswered || errors.Is(err, os.ErrDeadlineExceeded) {
			mismatches = false
		}
		if isNewer && hasAnswered && answer.FromSMI {
			d.Unchecked = append(d.Unchecked, fmt.Sprintf(
				"whether libcuda %s starts on the kernel's driver %s (error 804): the static build cannot try it", d.Version, d.Kernel))
		} else if answer.FromSMI && d.ListsGPU() {
			d.Unchecked = append(d.Unchecked, "whether the driver starts: the static build cannot call cuInit")
		}
	}

	if mismatches {
		d.Fault, d.Reason = KernelMismatch, statusMeanings[int(KernelMismatch)]
	}
	if absence != "" {
		d.GPUs, d.GPUNames = []cuda.Version{}, nil
		if d.Fault == NoFault {
			d.Reason = absence
		}
	}
}

// takeAnswer records what the probe for GPUs returned.
func (m *Machine) takeAnswer(d *Driver, answer Answer, err error) {
	result := fmt.Sprintf("%d GPUs", len(answer.GPUs))
	if err != nil {
		result = err.Error()
	}
	m.noteDriver("probe", d.Path, result)

	d.Unchecked = slices.Clone(answer.Unchecked)
	switch {
	case answer.Status == statusStub:
		d.Stub = true
	case answer.Status == statusNoGPU, err == nil && len(answer.GPUs) == 0:
		d.GPUs, d.Reason = []cuda.Version{}, "the driver sees no GPU"
		if visible, isSet := m.opts.Env[visibleDevices]; isSet {
			d.Reason += fmt.Sprintf(" with %s=%q", visibleDevices, visible)
		}
	case answer.Status != 0:
		d.Fault = DriverFault(answer.Status)
		d.Reason = cmp.Or(answer.Message, statusMeanings[answer.Status], "a status that cudapin does not know")
	case err != nil:
		d.Unchecked = append(d.Unchecked, "the GPUs: "+err.Error())
	default:
		d.GPUs = slices.Clone(answer.GPUs)
		d.GPUNames = make([]string, len(d.GPUs))
		copy(d.GPUNames, answer.Names)
	}
}

// whyNoGPU says why there is certainly no GPU, where that shows without asking the driver. Otherwise it is "".
func (m *Machine) whyNoGPU() string {
	if runtime.GOOS == "linux" && !m.hasDeviceNode() {
		return "there is no GPU device, such as " + deviceNodes[0]
	}
	// Slurm sets NoDevFiles in a job that has no GPU.
	visible, isSet := m.opts.Env[visibleDevices]
	if isSet && slices.Contains([]string{"", "-1", "NoDevFiles"}, visible) {
		return fmt.Sprintf("%s=%q hides every GPU", visibleDevices, visible)
	}
	return ""
}

// isForwardCompatible reports whether a libcuda is in /usr/local/cuda/compat, in conda's cuda-compat and the like.
func isForwardCompatible(path string) bool {
	dir := filepath.Dir(path)
	return endsWith(dir, "*compat*") || endsWith(dir, "*compat*/lib*")
}

// inStubs reports whether a file is in a directory of stubs, including EasyBuild's stubs/lib64.
func inStubs(path string) bool {
	dir := filepath.Dir(path)
	return endsWith(dir, "stubs") || endsWith(dir, "stubs/lib*")
}

func (m *Machine) hasDeviceNode() bool {
	return slices.ContainsFunc(deviceNodes, func(node string) bool {
		return m.disk.stat(m.system(node)) != nil
	})
}

// hidesWSL reports whether this is WSL and the library is not WSL's. The number is the one in its name, or "".
func (m *Machine) hidesWSL(library *object, number string) bool {
	if fspath.IsWithin(library.resolved(), m.system(wslDir)) {
		return false
	}
	if own := m.disk.stat(m.system(wslDir + "/lib/" + driverSoname)); own != nil {
		return !os.SameFile(own, library.info)
	}
	// A container has WSL's library under another path, but never with a Linux driver's number.
	return number != "" && m.disk.stat(m.system(wslDevice)) != nil
}

// findDriver returns the path of libcuda or "", and whether the loader finds it there.
func (m *Machine) findDriver() (path string, reachable bool) {
	if runtime.GOOS == "windows" {
		return m.loadDriver("nvcuda.dll"), true
	}
	if path := m.loadDriver(driverSoname); path != "" {
		return path, true
	}
	m.noteDriver("ld.so.cache", m.system(cachePath), "no "+driverSoname)
	for _, dir := range driverDirs {
		path := filepath.Join(m.system(dir), driverSoname)
		if m.tryDriver("default", path) {
			return path, false
		}
	}
	// Some consumers ask for this name, and it is all that a stubs directory has.
	return m.loadDriver("libcuda.so"), true
}

// loadDriver returns the file that the loader takes for a name, or "".
func (m *Machine) loadDriver(name string) string {
	for via, path := range m.candidates(name) {
		if m.tryDriver(via, path) {
			return path
		}
	}
	return ""
}

// tryDriver reports whether the loader would take the file at path. It notes what it found.
func (m *Machine) tryDriver(via, path string) bool {
	if !m.disk.isFile(path) {
		m.noteDriver(via, path, "no such file")
		return false
	}
	library := m.disk.inspect(path)
	if library.foreign {
		m.noteDriver(via, path, library.defect.Error())
		return false
	}
	m.noteDriver(via, path, "found "+library.resolved())
	return true
}

// kernelDriver reads "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  Thu Feb 22 ...".
// It returns the zero Driver if no module is loaded.
func (m *Machine) kernelDriver() Driver {
	text := string(m.disk.read(m.system("/proc/driver/nvidia/version"), 4096))
	firstLine, _, _ := strings.Cut(text, "\n")
	for field := range strings.FieldsSeq(firstLine) {
		if d, err := ParseDriver(field); err == nil && strings.Contains(d.Version, ".") {
			return *d
		}
	}
	return Driver{}
}
