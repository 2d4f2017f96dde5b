//go:build linux && !nodlopen && (amd64 || arm64)

package probe

import (
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
)

// Serve answers the parent if args are a child's, and reports whether they were.
func Serve(args []string) bool {
	if len(args) != 4 || args[1] != childArgument {
		return false
	}
	call, path := detect.Call(args[2]), args[3]

	runtime.LockOSThread()
	// A library that crashes must not leave a core file behind.
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})

	var l library
	l.handle, l.err = purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL)
	var r reply
	if call == detect.Devices {
		r.Answer.GPUs, r.Answer.Names = l.devices()
	} else {
		r.Answer.Version = l.get(string(call), 0, 0)
	}
	r.Answer.Status = l.status
	if l.err != nil {
		r.Error = l.err.Error()
	}
	_ = json.NewEncoder(os.NewFile(replyDescriptor, "reply")).Encode(r)
	return true
}

// library calls nothing more after its first failure.
type library struct {
	handle uintptr
	status int
	err    error
}

// symbol returns 0 after a failure.
func (l *library) symbol(name string) (address uintptr) {
	if l.err == nil && l.status == 0 {
		address, l.err = purego.Dlsym(l.handle, name)
	}
	return address
}

// get calls a function whose first parameter points to the int that it yields.
// A function with fewer than three parameters ignores the rest.
func (l *library) get(name string, second, third int) int {
	address := l.symbol(name)
	if address == 0 {
		return 0
	}
	value := new(int32)
	status, _, _ := purego.SyscallN(address, uintptr(unsafe.Pointer(value)), uintptr(second), uintptr(third))
	l.status = int(int32(status))
	return int(*value)
}

// devices starts the driver, and returns each GPU's compute capability and name.
func (l *library) devices() (gpus []cuda.Version, names []string) {
	const (
		majorAttribute = 75 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
		minorAttribute = 76
		mostGPUs       = 1024
	)
	if address := l.symbol("cuInit"); address != 0 {
		status, _, _ := purego.SyscallN(address, 0)
		l.status = int(int32(status))
	}
	for i := range min(l.get("cuDeviceGetCount", 0, 0), mostGPUs) {
		device := l.get("cuDeviceGet", i, 0)
		gpus = append(gpus, cuda.Version{
			Major: l.get("cuDeviceGetAttribute", majorAttribute, device),
			Minor: l.get("cuDeviceGetAttribute", minorAttribute, device),
		})
		names = append(names, l.deviceName(device))
	}
	return gpus, names
}

// deviceName returns "" if the driver does not tell. That is no failure, since the capability is enough.
func (l *library) deviceName(device int) string {
	address, err := purego.Dlsym(l.handle, "cuDeviceGetName")
	if err != nil || l.status != 0 {
		return ""
	}
	buffer := new([256]byte)
	status, _, _ := purego.SyscallN(address, uintptr(unsafe.Pointer(buffer)), uintptr(len(buffer)), uintptr(device))
	if int32(status) != 0 {
		return ""
	}
	name, _, _ := strings.Cut(string(buffer[:]), "\x00")
	return name
}
