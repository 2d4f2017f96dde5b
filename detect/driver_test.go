//go:build linux && amd64

package detect_test

import (
	"errors"
	"testing"

	"github.com/cudapin/cudapin/detect"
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
	const noAnswer = -1
	for _, c := range []struct {
		name, dir, kernel string
		status            int
		noGPUs            bool
		want              detect.DriverFault
		started           bool
	}{
		{name: "same number", dir: "lib", kernel: "550.54.14", started: true},
		{name: "same number, GPUs not wanted", dir: "lib", kernel: "550.54.14", noGPUs: true},
		{name: "older than the kernel's", dir: "compat", kernel: "570.26", want: detect.KernelMismatch},
		{name: "older within a branch", dir: "lib", kernel: "550.127.05", want: detect.KernelMismatch},
		{name: "newer, and starts", dir: "lib", kernel: "535.54.03", noGPUs: true, started: true},
		{name: "newer, on a GeForce", dir: "compat", kernel: "535.54.03", status: 804, want: detect.GPUNotEligible, started: true},
		{name: "newer, with no answer", dir: "lib", kernel: "535.54.03", status: noAnswer, want: detect.KernelMismatch, started: true},
		{name: "forward-compatible, with no answer", dir: "cuda/compat/lib.real", kernel: "535.54.03", status: noAnswer, started: true},
		{name: "only cuInit tells", dir: "lib", status: 803, want: detect.KernelMismatch, started: true},
		{name: "no GPU is no fault", dir: "lib", kernel: "550.54.14", status: 100, started: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			started := false
			m := driverMachine(t, c.dir, "550.54.14", c.kernel, func(o *detect.Options) {
				o.NoGPUs = c.noGPUs
				o.Probe = func(string, detect.Call) (detect.Answer, error) {
					started = true
					if c.status == noAnswer {
						return detect.Answer{}, errors.New("crashed")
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
		{name: "NixOS, mended", tree: nixos, env: "LD_LIBRARY_PATH=$R/run/opengl-driver/lib", dir: "run/opengl-driver/lib"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, root := machine(t, c.tree, c.env)
			if d := m.Driver(); d.Dir != root+"/"+c.dir || d.HidesWSL != c.hidesWSL || d.Unreachable != c.unreachable {
				t.Errorf("got %+v", d)
			}
		})
	}
}
