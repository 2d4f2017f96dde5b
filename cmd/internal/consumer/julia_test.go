//go:build linux && amd64

package consumer

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// The answers were recorded from five real releases of Discovery.
func TestRecordedSearches(t *testing.T) {
	var cases []struct {
		Name                  string
		Env, Links, Libcudart map[string]string
		Touch                 []string
		Loads                 map[string]*string
	}
	fixture.Must(t, json.Unmarshal([]byte(fixture.Read(t, "../../../testdata/cases/discovery.json")), &cases))

	for _, c := range cases {
		s := scene{tree: strings.Join(c.Touch, " "), pin: cuda.V(12, 4)}
		for path, target := range c.Links {
			s.tree += " " + path + "->" + target
		}
		for path, version := range c.Libcudart {
			s.tree += " " + path + "=" + version
		}
		for name, value := range c.Env {
			s.env += " " + name + "=" + strings.NewReplacer("$ROOT", "$R", ":/usr/bin:/bin", "").Replace(value)
		}
		w, _ := s.build(t)

		for discovery, loads := range c.Loads {
			w.Discovery = release.Parse(discovery)
			a := Julia.Audit(w, w.Machine.Toolkit())
			fails := a.Unreachable || len(a.Missing)+len(a.Unseen)+len(a.Misplaced)+len(a.Misnamed)+len(a.Unloadable) > 0

			switch {
			case fails != (loads == nil):
				t.Errorf("%s under %s: fails is %t: %v", c.Name, discovery, fails, faults(a))
			case fails:
			case a.Runtime.Version.String() != *loads:
				t.Errorf("%s under %s loads %s, not %s", c.Name, discovery, a.Runtime.Version, *loads)
			case (len(a.Conflicts) > 0) != (*loads != "12.4"):
				t.Errorf("%s under %s has the conflicts %v", c.Name, discovery, a.Conflicts)
			}
		}
	}
}

func TestJuliaSearchOrder(t *testing.T) {
	runAudits(t, Julia, []auditCase{
		{
			name:  "a whole toolkit",
			scene: scene{toolkits: "cuda=12.4", env: "CUDA_HOME=$R/cuda"},
			loads: "12.4",
		},
		{
			name:   "an unversioned name in the loader beats the toolkit's SONAME",
			scene:  scene{toolkits: "cuda=12.4 other=12.2", without: "cuda/lib64/libcudart.so", env: "CUDA_HOME=$R/cuda LD_LIBRARY_PATH=$R/cuda/lib64:$R/other/lib64"},
			faults: "conflict+link", loads: "12.2",
			says: "load cudart from the CUDA 12.2 at $R/other, and not from the 12.4 at $R/cuda: it looks everywhere for libcudart.so ",
		},
		{
			name:   "an older SONAME in the loader beats the toolkit's",
			scene:  scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcudart.so", tree: "old/lib/libcudart.so.11.0=11.8", env: "CUDA_HOME=$R/cuda LD_LIBRARY_PATH=$R/old/lib"},
			faults: "conflict+link", loads: "11.8",
		},
		{
			name:  "the same SONAME in the loader does not",
			scene: scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcudart.so", tree: "old/lib/libcudart.so.12=12.2", env: "CUDA_HOME=$R/cuda LD_LIBRARY_PATH=$R/old/lib"},
			loads: "12.4",
		},
		{
			name:   "another toolkit fills a gap",
			scene:  scene{toolkits: "cuda=12.4 other=12.2", without: "cuda/lib64/libcufft.so", env: "CUDA_HOME=$R/cuda LD_LIBRARY_PATH=$R/other/lib64"},
			faults: "conflict", loads: "12.4", says: "which lacks cufft",
		},
		{
			name:  "a module of one library fills a gap",
			scene: scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcufft.so", tree: "fft/lib/libcufft.so.11", env: "CUDA_HOME=$R/cuda LD_LIBRARY_PATH=$R/fft/lib"},
		},
		{
			name:   "its list of default directories ends at 12.4",
			scene:  scene{toolkits: "usr/local/cuda-12.6=12.6 usr/local/cuda-11.8=11.8 opt/cuda-12.2=12.2"},
			faults: "unreachable+env conflict+env", loads: "12.2",
		},
		{
			name: "and at 11.8 in older releases",
			scene: scene{toolkits: "usr/local/cuda-12.2=12.2 usr/local/cuda-11.8=11.8", discovery: "0.2.3",
				tree: under("usr/local/cuda-11.8", "bin/compute-sanitizer lib64/libnvToolsExt.so") + "usr/local/cuda-12.2/lib64/libnvToolsExt.so"},
			faults: "unreachable+env conflict+env", loads: "11.8",
		},
		{
			name:   "a name that it never tries",
			scene:  scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcufft.so", tree: "cuda/lib64/libcufft.so.11.2.1.3", env: "CUDA_HOME=$R/cuda"},
			faults: "misnamed:cufft",
		},
		{
			name:  "compute-sanitizer in its own directory",
			scene: scene{toolkits: "cuda=12.4", tree: "cuda/compute-sanitizer/compute-sanitizer->../bin/nvcc", env: "CUDA_HOME=$R/cuda", discovery: "1.0.0"},
		},
		{
			name:   "a Jetson's directory is not searched",
			scene:  scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcudadevrt.a", tree: "cuda/targets/aarch64-linux/lib/libcudadevrt.a", env: "CUDA_HOME=$R/cuda"},
			faults: "misplaced:cudadevrt",
		},
		{
			name:   "another major of a library that is loaded late",
			scene:  scene{toolkits: "cuda=12.4", tree: "cuda/lib64/libnvJitLink.so.13", env: "CUDA_HOME=$R/cuda"},
			faults: "conflict", says: "has $R/cuda/lib64/libnvJitLink.so.13",
		},
		{
			name:   "two majors in one toolkit",
			scene:  scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcublas.so", tree: "cuda/lib64/libcublas.so.11 cuda/lib64/libcublas.so.12", env: "CUDA_HOME=$R/cuda"},
			faults: "conflict", says: "will load $R/cuda/lib64/libcublas.so.11, made for another major version",
		},
	})
}

func TestLibrariesThatCannotLoad(t *testing.T) {
	cusparse := func(runpath string) map[string][]byte {
		return map[string][]byte{"cuda/lib64/libcusparse.so": library("libcusparse.so.12", runpath, "libnvJitLink.so.12", "libc.so.6")}
	}
	const home = "CUDA_HOME=$R/cuda"
	runAudits(t, Julia, []auditCase{
		{
			name:  "the dependency is beside it",
			scene: scene{toolkits: "cuda=12.4", files: cusparse("$ORIGIN"), tree: "cuda/lib64/libnvJitLink.so.12", env: home},
		},
		{
			name:   "the dependency is absent",
			scene:  scene{toolkits: "cuda=12.4", files: cusparse("$ORIGIN"), tree: "cuda/conda-meta/history", env: home},
			faults: "unloadable+install", says: "needs libnvJitLink.so.12, which the loader does not find; on conda-forge that is libnvjitlink",
		},
		{
			name:   "its SONAME link is gone",
			scene:  scene{toolkits: "cuda=12.4", files: cusparse("$ORIGIN"), tree: "cuda/lib64/libnvJitLink.so.12.4.127", env: home},
			faults: "unloadable", says: "the toolkit has $R/cuda/lib64/libnvJitLink.so.12.4.127",
		},
		{
			name:   "there is no run path",
			scene:  scene{toolkits: "cuda=12.4", files: cusparse(""), tree: "cuda/lib64/libnvJitLink.so.12", env: home},
			faults: "unloadable+env",
		},
		{
			name: "a module supplies the dependency first",
			scene: scene{toolkits: "cuda=12.4 other=12.2", files: cusparse("$ORIGIN"),
				tree: "cuda/lib64/libnvJitLink.so.12 other/lib64/libnvJitLink.so.12", env: home + " LD_LIBRARY_PATH=$R/other/lib64"},
			faults: "conflict+env", says: "load nvJitLink from the CUDA 12.2",
		},
		{
			name: "a missing library is told once",
			scene: scene{toolkits: "cuda=12.4", without: "cuda/lib64/libcublasLt.so", env: home,
				files: map[string][]byte{"cuda/lib64/libcublas.so": library("libcublas.so.12", "$ORIGIN", "libcublasLt.so.12")}},
			faults: "missing:cublasLt",
		},
	})
}

func TestAuditFollowsTheReleaseOfDiscovery(t *testing.T) {
	w, _ := scene{toolkits: "cuda=12.4", env: "CUDA_HOME=$R/cuda"}.build(t)
	w.Discovery = release.Parse("1.0.0")
	if got := strings.Join(faults(Julia.Audit(w, w.Machine.Toolkit())), " "); got != "missing:compute-sanitizer" {
		t.Errorf("the faults are %q", got)
	}
}
