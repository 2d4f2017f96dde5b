//go:build linux && amd64

package detect_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// driverMachine has a libcuda in dir, and a kernel module unless kernel is "".
func driverMachine(t *testing.T, dir, number, kernel string, tweak func(*detect.Options)) *detect.Machine {
	t.Helper()
	m, root := machine(t, "dev/nvidiactl "+dir+"/libcuda.so.1->libcuda.so."+number, "LD_LIBRARY_PATH=$R/"+dir, tweak)
	fixture.Write(t, root+"/"+dir+"/libcuda.so."+number, fixture.Driver("12.4", "8.0"))
	if kernel != "" {
		fixture.Write(t, root+"/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  "+kernel+"  Thu Feb 22 2024\n")
	}
	return m
}

func TestDriverFaults(t *testing.T) {
	const noAnswer, slow = -2, -3
	for _, c := range []struct {
		name, dir, kernel string
		status            int
		want              detect.DriverFault
		started           bool
	}{
		{name: "same number", dir: "lib", kernel: "550.54.14", started: true},
		{name: "older than the kernel's", dir: "compat", kernel: "570.26", want: detect.KernelMismatch},
		{name: "older within a branch", dir: "lib", kernel: "550.127.05", want: detect.KernelMismatch},
		{name: "newer, and starts", dir: "lib", kernel: "535.54.03", started: true},
		{name: "newer, on a GeForce", dir: "compat", kernel: "535.54.03", status: 804, want: detect.GPUNotEligible, started: true},
		{name: "newer, with no answer", dir: "lib", kernel: "535.54.03", status: noAnswer, want: detect.KernelMismatch, started: true},
		{name: "forward-compatible, with no answer", dir: "cuda/compat/lib.real", kernel: "535.54.03", status: noAnswer, started: true},
		{name: "only cuInit tells", dir: "lib", status: 803, want: detect.KernelMismatch, started: true},
		{name: "newer, and slow", dir: "lib", kernel: "535.54.03", status: slow, started: true},
		{name: "newer, and sees no GPU", dir: "lib", kernel: "535.54.03", status: 100, started: true},
		{name: "newer, and NVML does not start", dir: "lib", kernel: "535.54.03", status: -1, want: detect.KernelMismatch, started: true},
		{name: "NVML does not start", dir: "lib", kernel: "550.54.14", status: -1, want: detect.NoAnswer, started: true},
		{name: "no fabric manager", dir: "lib", kernel: "550.54.14", status: 802, want: 802, started: true},
		{name: "no GPU is no fault", dir: "lib", kernel: "550.54.14", status: 100, started: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			started := false
			m := driverMachine(t, c.dir, "550.54.14", c.kernel, func(o *detect.Options) {
				o.Probe = func(string, detect.Call) (detect.Answer, error) {
					started = true
					if c.status == noAnswer {
						return detect.Answer{}, errors.New("crashed")
					}
					if c.status == slow {
						return detect.Answer{}, os.ErrDeadlineExceeded
					}
					return detect.Answer{Status: c.status}, nil
				}
			})
			if d := m.Driver(); d.Fault != c.want || d.Kernel != c.kernel || started != c.started {
				t.Errorf("got %+v; started: %t", d, started)
			}
		})
	}
}

func TestDriverAnswer(t *testing.T) {
	gpus := []cuda.Version{{Major: 8, Minor: 9}, {Major: 9}}
	for _, c := range []struct {
		name, kernel, visible string
		noDevice              bool
		answer                detect.Answer
		err                   error
		want                  string
		calls                 int
	}{
		{name: "GPUs", answer: detect.Answer{GPUs: gpus, Names: []string{"L4"}}, want: `[8.9 9.0] ["L4" ""] "" []`, calls: 1},
		{name: "no device node", noDevice: true, want: `[] [] "there is no GPU device, such as /dev/nvidiactl" []`},
		{name: "all hidden", visible: "-1", want: `[] [] "CUDA_VISIBLE_DEVICES=\"-1\" hides every GPU" []`},
		{name: "error 100", answer: detect.Answer{Status: 100}, want: `[] [] "the driver sees no GPU" []`, calls: 1},
		{name: "error 802", answer: detect.Answer{Status: 802}, want: `nil [] "the fabric manager is not running" []`, calls: 1},
		{name: "an error with no name", answer: detect.Answer{Status: 555}, want: `nil [] "a status that cudapin does not know" []`, calls: 1},
		{name: "no answer", err: errors.New("crashed"), want: `nil [] "" [the GPUs: crashed]`, calls: 1},
		{name: "nvidia-smi", kernel: "550.54.14", answer: detect.Answer{GPUs: gpus[:1], FromSMI: true}, calls: 1,
			want: `[8.9] [""] "" [whether the driver starts: the static build cannot call cuInit]`},
		{name: "nvidia-smi and a newer libcuda", kernel: "535.54.03", answer: detect.Answer{GPUs: gpus[:1], FromSMI: true}, calls: 1,
			want: `[8.9] [""] "" [whether libcuda 550.54.14 starts on the kernel's driver 535.54.03 (error 804): the static build cannot try it]`},
	} {
		t.Run(c.name, func(t *testing.T) {
			calls := 0
			m := driverMachine(t, "compat", "550.54.14", c.kernel, func(o *detect.Options) {
				o.Probe = func(string, detect.Call) (detect.Answer, error) {
					calls++
					return c.answer, c.err
				}
				if c.visible != "" {
					o.Env["CUDA_VISIBLE_DEVICES"] = c.visible
				}
				if c.noDevice {
					fixture.Must(t, os.Remove(o.SysRoot+"/dev/nvidiactl"))
				}
			})
			m.Driver()
			d := m.Driver()
			listed := "nil"
			if d.GPUs != nil {
				listed = fmt.Sprint(d.GPUs)
			}
			if got := fmt.Sprintf("%s %q %q %v", listed, d.GPUNames, d.Reason, d.Unchecked); got != c.want || calls != c.calls {
				t.Errorf("got %s after %d calls", got, calls)
			}
		})
	}
}

func TestDriverPlaces(t *testing.T) {
	const (
		wsl    = " usr/lib/wsl/lib/libcuda.so.1 dev/dxg "
		distro = " usr/lib/libcuda.so.1->libcuda.so.550.54.14 usr/lib/libcuda.so.550.54.14 "
		nixos  = " run/opengl-driver/lib/libcuda.so.1->../../../store/libcuda.so.550.54.14 store/libcuda.so.550.54.14 "
	)
	for _, c := range []struct {
		name, tree, env, dir  string
		hidesWSL, unreachable bool
	}{
		{name: "plain Linux", tree: distro, dir: "usr/lib"},
		{name: "WSL's own", tree: wsl + distro, env: "LD_LIBRARY_PATH=$R/usr/lib/wsl/lib", dir: "usr/lib/wsl/lib"},
		{name: "a Linux driver on WSL", tree: wsl + distro, dir: "usr/lib", hidesWSL: true},
		{name: "a link to WSL's own", tree: wsl + "usr/lib/libcuda.so.1->wsl/lib/libcuda.so.1", dir: "usr/lib"},
		{name: "a container on WSL", tree: "dev/dxg usr/lib/libcuda.so.1", dir: "usr/lib"},
		{name: "a container on WSL with a Linux driver", tree: "dev/dxg" + distro, dir: "usr/lib", hidesWSL: true},
		{name: "NixOS", tree: nixos, dir: "run/opengl-driver/lib", unreachable: true},
		{name: "NixOS, fixed", tree: nixos, env: "LD_LIBRARY_PATH=$R/run/opengl-driver/lib", dir: "run/opengl-driver/lib"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, root := machine(t, c.tree, c.env)
			if d := m.Driver(); d.Dir != root+"/"+c.dir || d.HidesWSL != c.hidesWSL || d.Unreachable != c.unreachable {
				t.Errorf("got %+v", d)
			}
		})
	}
}
