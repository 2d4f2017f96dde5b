//go:build realworld && linux && amd64

package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func (s *sandbox) wantJSON(command string, pairs ...string) {
	s.Helper()
	o := s.run(strings.Fields("cudapin --json " + command)...)
	for pair := range slices.Chunk(pairs, 2) {
		if got := query(json.RawMessage(o.stdout), strings.Split(pair[0], ".")); got != pair[1] {
			s.Errorf("%s: %s is %s, not %s\n%s", command, pair[0], got, pair[1], o.stderr)
		}
	}
}

func TestRealLibcudart(t *testing.T) {
	for version, prefix := range map[string]string{"11.8": "cudatoolkit-11.8", "12.4": "cudart-12.4", "12.6": "cudart-12.6", "12.9": "nvcc-12.9", "13.0": "cudart-13.0"} {
		s, name := realSandbox(t, ""), "/lib/"+fixture.Soname(version)
		library := fixture.Read(t, tool(t, prefix+name))
		s.write("bare"+name, library)
		s.env["LD_LIBRARY_PATH"] = s.path("bare/lib")
		s.wantJSON("detect", "toolkits.0.version", version, "toolkits.0.version_from", "library", "driver", "null")
		if version != "11.8" {
			s.wantJSON("detect --call", "toolkits.0.call.version", version, "toolkits.0.call.agrees", "true")
		}
		for _, size := range []int{0, 63, 4096, len(library) / 2, len(library) - 200} {
			s.write("bare"+name, library[:size])
			s.want(s.run("cudapin", "detect", "--call"), 0, "cut short")
		}
	}
}

func TestRealLayoutsAndLoaderCache(t *testing.T) {
	s := realSandbox(t, "")
	s.wantJSON("detect --toolkit "+tool(t, "cudatoolkit-11.8"), "toolkits.0.layout", "conda-cudatoolkit")
	s.wantJSON("detect --toolkit "+tool(t, "cudart-13.0"), "toolkits.0.layout", "conda-forge")
	s.write("sys/opt/x/lib/libcudart.so.12", fixture.Read(t, tool(t, "cudart-12.4/lib/libcudart.so.12")))
	s.write("sys/etc/ld.so.conf", "/opt/x/lib\n")
	for _, format := range []string{"new", "compat"} {
		s.must("ldconfig", "-r", s.path("sys"), "-c", format)
		s.wantJSON("detect", "toolkits.0.found_via", "ld.so.cache", "toolkits.0.version", "12.4")
	}
}

func TestRealDriverAndStub(t *testing.T) {
	s := realSandbox(t, "")
	s.env["LD_LIBRARY_PATH"] = tool(t, "compat-12.9/cuda-compat")
	s.wantJSON("check", "driver.version", "575.57.08", "driver.cuda", "12.9", "driver.gpus", "[]", "findings", "[]")

	// Under its SONAME alone, only the probe can tell.
	s.env["LD_LIBRARY_PATH"] = s.path("lib")
	s.write("lib/libcuda.so.1", fixture.Read(t, tool(t, "compat-12.9/cuda-compat/libcuda.so.1")))
	s.wantJSON("check", "driver.version", "null", "driver.cuda", "12.9")

	s.must("cudapin", "set", "12.9")
	s.write("lib/libcuda.so.1", fixture.Read(t, tool(t, "nvcc-12.9/lib/stubs/libcuda.so")))
	s.wantJSON("check", "findings.*.code", "driver-stub")
	s.env["LD_LIBRARY_PATH"] = tool(t, "nvcc-12.9/lib/stubs")
	s.wantJSON("check", "findings.*.code", "driver-stub")
}

const kernel = `#include <cuda_fp16.h>
__global__ void scale(float *x) { x[threadIdx.x] = sinf(x[threadIdx.x]); }
int main() { scale<<<1, 1>>>(nullptr); }
`

func TestRealCompilersThroughALinkTree(t *testing.T) {
	t.Parallel()
	s := realSandbox(t, "")
	s.write("kernel.cu", kernel)
	s.must("cudapin", "link", "tree", "--for", "nvcc", "--toolkit", tool(t, "nvcc-12.9"))
	with := func(consumer, toolkit, command string) outcome {
		return s.run("sh", "-c", `eval "$(cudapin env --for `+consumer+` --toolkit `+toolkit+`)" && `+command)
	}
	for _, toolkit := range []string{"tree", tool(t, "nvcc-12.9")} {
		s.want(with("nvcc", toolkit, "cudapin check --strict --for nvcc && nvcc -rdc=true kernel.cu -o kernel"), 0)
	}

	numba := tool(t, "numba/bin/python") + ` -c '
import math
from numba import cuda, float32
def f(x): x[0] = math.sin(x[0])
print(cuda.compile_ptx(f, (float32[:],), cc=(8, 0))[0])'`
	s.want(with("numba", "tree", "cudapin check --strict --for numba && "+numba), 0, ".target sm_80")
	s.want(with("numba", tool(t, "nvcc-12.9"), "cudapin check --for numba"), 1, "cudadevrt", "[component-misplaced]")

	for _, name := range []string{"libcudadevrt.a", "libcudart_static.a"} {
		fixture.Must(t, os.Remove(s.path("tree/lib64/"+name)))
	}
	s.want(with("nvcc", "tree", "nvcc kernel.cu -o kernel"), 1, "-lcudadevrt")
	s.want(with("nvcc", "tree", "cudapin check --for nvcc"), 1, "cudart_static and cudadevrt", "[component-missing]")
}

func TestRealLinkForXLA(t *testing.T) {
	s := realSandbox(t, "")
	old, nvcc := tool(t, "cudatoolkit-11.8"), tool(t, "nvcc-12.9")
	s.want(s.run("cudapin", "link", "tree", "--for", "xla", "--toolkit", old, "--toolkit", nvcc), 0, "mixes major versions")
	s.want(s.run(s.path("tree/bin/ptxas"), "--version"), 0, "release 12.9")
	if fixture.Read(t, s.path("tree/nvvm/libdevice/libdevice.10.bc")) != fixture.Read(t, old+"/lib/libdevice.10.bc") {
		t.Error("libdevice is not the first toolkit's")
	}
	s.must("cudapin", "check", "--strict", "--for", "xla", "--toolkit", "tree")
}

func TestRealNeeds(t *testing.T) {
	s, lib := realSandbox(t, ""), tool(t, "math-12.4/lib")
	s.write("solve.c", "int cusolverDnCreate(void *); int main(void) { void *h; return cusolverDnCreate(&h); }\n")
	s.must("gcc", "solve.c", "-o", "solve", lib+"/libcusolver.so.11", "-Wl,-rpath,"+lib)
	s.wantJSON("needs solve", "components.*.name", "cublas,cublasLt,cusolver,cusparse,nvJitLink", "missing", "[]", "monolithic", "false")
	s.must("gcc", "solve.c", "-o", "old", tool(t, "cudatoolkit-11.8/lib/libcusolver.so.11"), "-Wl,-rpath,"+tool(t, "cudatoolkit-11.8/lib"))
	s.want(s.run("cudapin", "needs", "old", "--forbid", "monolithic"), 1, "monolithic package")
}

// busyProject is a project under a site, with a real Julia and a whole real toolkit loaded.
func busyProject(t testing.TB) *sandbox {
	t.Helper()
	s := realSandbox(t, "1.12")
	build(t, s.path("bin/cudapin"), "")
	s.must("cudapin", "link", "cuda", "--toolkit", tool(t, "math-12.4"), "--toolkit", tool(t, "nvcc-12.9"))
	fixture.Tree(t, s.root, "cuda/lib64/libnvperf_host.so cuda/lib64/libnvperf_target.so") // which conda keeps in a large package
	s.must("cudapin", "site", "site", "12.4", "--local")
	s.must("cudapin", "set", "12.4", "--project", "app")
	s.dir = s.path("app")
	s.env["JULIA_LOAD_PATH"], s.env["CUDA_HOME"], s.env["LD_LIBRARY_PATH"] = ":"+s.path("site"), s.path("cuda"), s.path("cuda/lib64")
	s.env["PATH"] = s.path("cuda/bin") + ":" + s.path("bin") + ":" + s.env["PATH"]
	s.must("cudapin", "check", "--strict")
	return s
}

// Each such call is a round trip on a shared filesystem. The count does not depend on timing.
func TestRealPathCalls(t *testing.T) {
	s := busyProject(t)
	s.must("strace", "-f", "-qq", "-e", "trace=%file", "-o", s.path("trace"), "-E", "LD_LIBRARY_PATH="+s.env["LD_LIBRARY_PATH"], "cudapin", "check")
	// cudapin's first call is getcwd. Those before it are the loader's, whose number depends on the processor.
	_, own, started := strings.Cut(fixture.Read(t, s.path("trace")), "getcwd(")
	if !started {
		t.Fatal("the trace has no getcwd")
	}
	calls := 0
	opened := map[string]int{}
	for line := range strings.Lines(own) {
		if fields := strings.Split(line, `"`); len(fields) > 2 && fields[1] != "" {
			calls++
			if strings.Contains(fields[0], "openat(") && !strings.Contains(line, "ENOENT") {
				opened[fields[1]]++
			}
		}
	}
	t.Logf("%d calls name a path", calls)
	for path, n := range opened {
		if n > 1 {
			t.Errorf("%s was opened %d times", path, n)
		}
	}
	if calls >= 400 || opened[s.path("site/Project.toml")] != 1 {
		t.Errorf("%d calls:\n%s", calls, fixture.Read(t, s.path("trace")))
	}
}
