//go:build linux && !nodlopen && (amd64 || arm64)

package probe

import (
	"encoding/json"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/cudapin/cudapin/detect"
)

// Serve answers the parent if args are a child's, and reports whether they were.
func Serve(args []string) bool {
	if len(args) != 4 || args[1] != argument {
		return false
	}
	runtime.LockOSThread()
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	var r reply
	var l library
	l.handle, l.err = purego.Dlopen(args[3], purego.RTLD_LAZY|purego.RTLD_LOCAL)
	if call := detect.Call(args[2]); call == detect.Devices {
		r.Answer.GPUs = l.capabilities()
	} else {
		r.Answer.Version = l.get(string(call))
	}
	if r.Answer.Status = l.status; l.err != nil {
		r.Error = l.err.Error()
	}
	_ = json.NewEncoder(os.NewFile(3, "answer")).Encode(r)
	return true
}

// library calls nothing more after its first failure.
type library struct {
	handle uintptr
	status int
	err    error
}

func (l *library) symbol(name string) (address uintptr) {
	if l.err == nil && l.status == 0 {
		address, l.err = purego.Dlsym(l.handle, name)
	}
	return address
}

// get calls a function whose first parameter points to the int that it yields.
func (l *library) get(name string, args ...int) int {
	address := l.symbol(name)
	if address == 0 {
		return 0
	}
	args = append(args, 0, 0)
	value := new(int32)
	status, _, _ := purego.SyscallN(address, uintptr(unsafe.Pointer(value)), uintptr(args[0]), uintptr(args[1]))
	l.status = int(int32(status))
	return int(*value)
}

func (l *library) capabilities() []detect.Version {
	const major, minor = 75, 76 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_*
	if address := l.symbol("cuInit"); address != 0 {
		status, _, _ := purego.SyscallN(address, 0)
		l.status = int(int32(status))
	}
	var gpus []detect.Version
	for i := range min(l.get("cuDeviceGetCount"), 1024) {
		device := l.get("cuDeviceGet", i)
		gpus = append(gpus, detect.Version{Major: l.get("cuDeviceGetAttribute", major, device), Minor: l.get("cuDeviceGetAttribute", minor, device)})
	}
	return gpus
}
