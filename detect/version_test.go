//go:build linux && amd64

package detect_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestVersionSources(t *testing.T) {
	mute := fixture.Cudart("mute", "12.4")
	const bare = "cuda/lib64/libcudart.so.12"
	for _, c := range []struct {
		name, path string
		library    []byte
		files      map[string]string
		call       int // what a probe would get, if not 0
		want       string
	}{
		{name: "constant under a SONAME", path: "cuda/lib64/libcudart.so.11.0", library: fixture.Cudart("real", "11.8"), call: 11010, want: "11.8 library"},
		{name: "constant beats the name", path: bare + ".6.77", library: fixture.Cudart("real", "12.4"), want: "12.4 library"},
		{name: "constant against the SONAME", path: bare, library: fixture.Library{Soname: "libcudart.so.12", Functions: map[string][]byte{
			"cudaRuntimeGetVersion": {0xc7, 0x07, 0xc8, 0x32, 0, 0, 0xc3}}}.Bytes(), want: "0.0 "},
		{name: "two constants", path: bare, library: fixture.Library{Functions: map[string][]byte{
			"cudaRuntimeGetVersion": {0xc7, 0x07, 0x08, 0x2f, 0, 0, 0xc7, 0x07, 0x1c, 0x2f, 0, 0, 0xc3}}}.Bytes(), want: "0.0 "},
		{name: "call", path: bare + ".6.77", library: mute, call: 12040, want: "12.4 call"},
		{name: "call gives nonsense", path: bare + ".6.77", library: mute, call: 7, want: "12.6 filename"},
		{name: "cut short is never called", path: bare + ".6.77", library: fixture.Cudart("truncated", "12.4"), call: 12040, want: "12.6 filename"},
		{name: "foreign is never called", path: bare + ".6.77", library: fixture.Cudart("foreign", "12.4"), call: 12040, want: "12.6 filename"},
		{name: "SONAME of 10", path: "cuda/lib64/libcudart.so.10.2", want: "10.2 filename"},
		{name: "SONAME of 11", path: "cuda/lib64/libcudart.so.11.0", want: "0.0 "},
		{name: "SONAME of 12", path: bare, library: mute, want: "0.0 "},
		{name: "version.json", path: bare, files: map[string]string{"cuda/version.json": `{"cuda":{"version":"12.3.20230823"},"cuda_cudart":{"version":"12.2.140"}}`}, want: "12.2 metadata"},
		{name: "stale version.json", path: bare, files: map[string]string{"cuda/version.json": `{"cuda":{"version":"11.8.0"}}`}, want: "0.0 "},
		{name: "version.txt", path: "cuda/lib64/libcudart.so.11.0", files: map[string]string{"cuda/version.txt": "CUDA Version 11.0.228\r\n"}, want: "11.0 metadata"},
		{name: "header", path: bare, files: map[string]string{"cuda/include/cuda_runtime_api.h": "/**/\n#define CUDART_VERSION  12080\n"}, want: "12.8 metadata"},
		{name: "conda", path: bare, files: map[string]string{"cuda/conda-meta/cuda-cudart-12.4.127-he02047a_2.json": "", "cuda/conda-meta/cuda-version-12.9-h0.json": ""}, want: "12.4 metadata"},
		{name: "wheel", path: "cuda/nvidia/cuda_runtime/lib/libcudart.so.12", files: map[string]string{"cuda/nvidia_cuda_runtime_cu12-12.6.77.dist-info/RECORD": ""}, want: "12.6 metadata"},
		{name: "DLL", path: "cuda/bin/cudart64_110.dll", library: fixture.DLL(6, 14, 11, 11080), want: "11.8 library"},
		{name: "DLL numbered plainly", path: "cuda/bin/cudart64_13.dll", library: fixture.DLL(13, 1, 0, 80), want: "13.1 library"},
		{name: "broken DLL", path: "cuda/bin/cudart64_12.dll", library: []byte("MZ"), want: "0.0 "},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, root := machine(t, "", "CUDA_HOME=$R/cuda", func(o *detect.Options) {
				o.Probe = func(string, detect.Call) (detect.Answer, error) {
					if c.call == 0 {
						return detect.Answer{Status: 35}, nil
					}
					return detect.Answer{Version: c.call}, nil
				}
			})
			fixture.Write(t, root+"/"+c.path, c.library)
			for name, content := range c.files {
				fixture.Write(t, root+"/"+name, content)
			}
			if tk := m.Toolkit(); tk.Version.String()+" "+tk.VersionFrom != c.want || tk.Libcudart != root+"/"+c.path {
				t.Errorf("got %+v, want %q", tk, c.want)
			}
		})
	}
}

func TestDriver(t *testing.T) {
	const dir = "usr/lib/x86_64-linux-gnu/"
	const named = dir + "libcuda.so.1->libcuda.so.550.54.14 " + dir + "libcuda.so.550.54.14"
	driver := fixture.Driver("12.6", "9.0")
	for _, c := range []struct {
		name, tree, env, library string
		content                  []byte
		proc                     string
		broken                   bool
		want, calls              string
	}{
		{name: "none", want: "<nil>"},
		{name: "from its name, with no probe", tree: named, want: "550.54.14 12.4 false []"},
		{name: "GPUs only with device nodes", tree: named + " dev/nvidiactl", library: dir + "libcuda.so.550.54.14", content: driver,
			want: "550.54.14 12.4 false [9.0]", calls: "cuInit"},
		{name: "WSL", library: "usr/lib/wsl/lib/libcuda.so.1", content: driver, want: " 12.6 false []", calls: "cuDriverGetVersion"},
		{name: "kernel's number", library: dir + "libcuda.so.1", content: driver, broken: true, calls: "cuDriverGetVersion",
			proc: "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  570.26  Release Build\nGCC version: 12.2.0\n", want: "570.26 12.8 false []"},
		{name: "newer than the table", tree: dir + "libcuda.so.1->libcuda.so.700.1", library: dir + "libcuda.so.700.1", content: driver,
			want: "700.1 12.6 false []", calls: "cuDriverGetVersion"},
		{name: "stub by its place", tree: named + " cuda/stubs/lib64/libcuda.so.1", env: "LD_LIBRARY_PATH=$R/cuda/stubs/lib64", want: " 0.0 true []"},
		{name: "stub by its code", library: "x/libcuda.so.1", content: fixture.Stub(), env: "LD_LIBRARY_PATH=$R/x", want: " 0.0 true []"},
		{name: "unversioned stub behind a driver", tree: named + " cuda/lib64/stubs/libcuda.so", env: "LD_LIBRARY_PATH=$R/cuda/lib64/stubs", want: "550.54.14 12.4 false []"},
		{name: "foreign one first", tree: named, library: "x/libcuda.so.1", content: fixture.Cudart("foreign", "12.4"), env: "LD_LIBRARY_PATH=$R/x", want: "550.54.14 12.4 false []"},
	} {
		t.Run(c.name, func(t *testing.T) {
			calls := ""
			m, root := machine(t, c.tree, c.env, func(o *detect.Options) {
				o.Probe = func(_ string, call detect.Call) (detect.Answer, error) {
					if calls += string(call); c.broken {
						return detect.Answer{}, errors.New("crashed")
					}
					return detect.Answer{Version: 12060, GPUs: []cuda.Version{cuda.V(9, 0)}}, nil
				}
			})
			if c.library != "" {
				fixture.Write(t, root+"/"+c.library, c.content)
			}
			fixture.Write(t, root+"/proc/driver/nvidia/version", c.proc)
			got := "<nil>"
			if d := m.Driver(); d != nil {
				got = fmt.Sprintf("%s %s %t %v", d.Version, d.CUDA, d.Stub, d.GPUs)
			}
			if got != c.want || calls != c.calls {
				t.Errorf("got %q after calls %q, want %q after %q", got, calls, c.want, c.calls)
			}
		})
	}
}

func TestOldRuntimeIsNeverCalledUnasked(t *testing.T) {
	for _, version := range []string{"10.2", "11.8"} {
		m, root := machine(t, "dev/nvidiactl", "CUDA_HOME=$R/cuda", func(o *detect.Options) {
			o.Probe = func(library string, _ detect.Call) (detect.Answer, error) {
				t.Errorf("%s of CUDA %s was called, which starts the driver", library, version)
				return detect.Answer{}, nil
			}
		})
		fixture.Write(t, root+"/cuda/lib64/libcudart.so", fixture.Cudart("opaque", version))
		fixture.Write(t, root+"/cuda/version.txt", "CUDA Version "+version+".89\n")
		if tk := m.Toolkit(); tk.Version.String() != version || tk.VersionFrom != "metadata" {
			t.Errorf("got %+v", tk)
		}
	}
}
