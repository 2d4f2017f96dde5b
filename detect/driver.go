package detect

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Driver is the NVIDIA driver as a program here would load it.
type Driver struct {
	// Version is the driver's own number, such as "560.28.03", or "" if unknown.
	Version string
	// CUDA is the newest release that it fully supports, or zero if unknown.
	CUDA Version
	// Path is the fully resolved path of libcuda.
	Path string
	// Stub reports that Path is only a stand-in for linking against.
	Stub bool
	// GPUs holds each GPU's compute capability. It is nil where they could not be asked for.
	GPUs []Version
}

// branches pairs the first driver branch of each CUDA release with it, from
// NVIDIA's release notes. 12.7 had a driver and no toolkit.
var branches = []struct {
	from int
	cuda Version
}{
	{384, Version{9, 0}}, {390, Version{9, 1}}, {396, Version{9, 2}},
	{410, Version{10, 0}}, {418, Version{10, 1}}, {440, Version{10, 2}},
	{450, Version{11, 0}}, {455, Version{11, 1}}, {460, Version{11, 2}}, {465, Version{11, 3}}, {470, Version{11, 4}},
	{495, Version{11, 5}}, {510, Version{11, 6}}, {515, Version{11, 7}}, {520, Version{11, 8}},
	{525, Version{12, 0}}, {530, Version{12, 1}}, {535, Version{12, 2}}, {545, Version{12, 3}}, {550, Version{12, 4}},
	{555, Version{12, 5}}, {560, Version{12, 6}}, {565, Version{12, 7}}, {570, Version{12, 8}}, {575, Version{12, 9}},
	{580, Version{13, 0}}, {590, Version{13, 1}}, {595, Version{13, 2}}, {610, Version{13, 3}},
}

// ParseDriver describes a driver that is not here, from its number
// ("550.54.14", "550") or from the CUDA version that nvidia-smi shows ("12.4").
// One that is newer than any known counts as the newest known.
func ParseDriver(text string) (*Driver, error) {
	n := numbers(text)
	switch {
	case len(n) != strings.Count(text, ".")+1 || len(n) > 3 || strings.Trim(text, ".0123456789") != "":
	case n[0] >= 100:
		d := &Driver{Version: text, CUDA: Version{8, 0}}
		for _, b := range branches {
			if n[0] >= b.from {
				d.CUDA = b.cuda
			}
		}
		return d, nil
	case len(n) == 2 && n[0] >= 8:
		return &Driver{CUDA: Version{n[0], n[1]}}, nil
	}
	return nil, fmt.Errorf("%q is not a driver version, such as 550.54.14", text)
}

const driverSoname = "libcuda.so.1"

// driverDirs hold the driver on WSL, Jetson and NixOS, where the loader's cache may not tell.
var driverDirs = []string{"/usr/lib/wsl/lib", "/usr/lib/aarch64-linux-gnu/nvidia", "/run/opengl-driver/lib"}

// deviceNodes exist where there is a GPU: on Linux, WSL and Jetson.
var deviceNodes = []string{"/dev/nvidiactl", "/dev/dxg", "/dev/nvhost-gpu", "/dev/nvgpu"}

// Driver returns the driver, or nil if the loader would find no libcuda. It
// probes for the version only if files do not tell it, and for GPUs only where
// device nodes exist, because cuInit tries to create them.
func (m *Machine) Driver() *Driver {
	o := m.findDriver()
	if o == nil {
		return nil
	}
	d := &Driver{Path: o.resolved()}
	if d.Stub = o.stub || inStubs(o.path) || inStubs(d.Path); d.Stub {
		return d
	}
	_, named, _ := strings.Cut(filepath.Base(d.Path), ".so.")
	fromFile, err := ParseDriver(named)
	if err == nil && fromFile.Version != "" {
		d.Version, d.CUDA = fromFile.Version, fromFile.CUDA
	}
	if d.Version == "" || numbers(d.Version)[0] > branches[len(branches)-1].from {
		answer, err := m.probe(o, DriverVersion)
		if d.Stub = answer.Status == statusStub; d.Stub {
			return d
		}
		if kernel := m.kernelDriver(); kernel != nil && d.Version == "" {
			d.Version, d.CUDA = kernel.Version, kernel.CUDA
		}
		if v := decode(answer.Version); err == nil && !v.IsZero() {
			d.CUDA = v
		}
	}
	if !m.opts.NoGPUs && slices.ContainsFunc(deviceNodes, func(node string) bool { return m.disk.stat(m.system(node)) != nil }) {
		answer, err := m.probe(o, Devices)
		result := fmt.Sprintf("%d GPUs", len(answer.GPUs))
		if err == nil {
			d.GPUs = append([]Version{}, answer.GPUs...)
		} else {
			result = err.Error()
		}
		m.places = append(m.places, Place{"driver", "probe", d.Path, result})
	}
	return d
}

// inStubs also holds for EasyBuild's stubs/lib64.
func inStubs(path string) bool {
	dir := filepath.Dir(path)
	return endsWith(dir, "stubs") || endsWith(dir, "stubs/lib*")
}

func (m *Machine) findDriver() *object {
	try := func(via, path string) *object {
		place := Place{"driver", via, path, "no such file"}
		defer func() { m.places = append(m.places, place) }()
		if !m.disk.isFile(path) {
			return nil
		}
		o := m.disk.inspect(path)
		if o.foreign {
			place.Result = o.defect.Error()
			return nil
		}
		place.Result = "found " + o.resolved()
		return o
	}
	load := func(name string) *object {
		for via, path := range m.candidates(name) {
			if o := try(via, path); o != nil {
				return o
			}
		}
		return nil
	}
	if runtime.GOOS == "windows" {
		return load("nvcuda.dll")
	}
	if o := load(driverSoname); o != nil {
		return o
	}
	m.places = append(m.places, Place{"driver", "ld.so.cache", m.system(cachePath), "no " + driverSoname})
	for _, dir := range driverDirs {
		if o := try("default", filepath.Join(m.system(dir), driverSoname)); o != nil {
			return o
		}
	}
	return load("libcuda.so") // which some consumers ask for, and is all that a stubs directory has
}

// kernelDriver reads "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.14  Thu Feb 22 ...".
func (m *Machine) kernelDriver() *Driver {
	line, _, _ := strings.Cut(string(m.disk.read(m.system("/proc/driver/nvidia/version"), 4096)), "\n")
	for field := range strings.FieldsSeq(line) {
		if d, err := ParseDriver(field); err == nil && strings.Contains(d.Version, ".") {
			return d
		}
	}
	return nil
}
