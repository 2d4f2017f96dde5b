//go:build linux && amd64

package consumer

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/prefs/release"
)

// A toolkit's files, in the groups that layouts move about.
const (
	tools       = "ptxas nvlink nvdisasm fatbinary cudafe++ compute-sanitizer"
	compiler    = "nvcc nvcc.profile crt/link.stub"
	runtimeLibs = "libcudart.so.12=12.4 libcudart.so->libcudart.so.12 libcudadevrt.a libcudart_static.a"
	mathLibs    = "libcufft.so libcublas.so libcublasLt.so libcusparse.so libcusolver.so libcusolverMg.so libcurand.so"
	otherLibs   = "libcupti.so libnvperf_host.so libnvperf_target.so libnvToolsExt.so libnvrtc.so"
	allLibs     = runtimeLibs + " " + mathLibs + " " + otherLibs
	nvvm        = "nvvm/lib64/libnvvm.so nvvm/libdevice/libdevice.10.bc nvvm/bin/cicc"
	headers     = "include/cuda_runtime.h include/crt/host_config.h"
)

var debianTree = under("usr/bin", tools+" nvcc gcc") +
	under("usr/lib/x86_64-linux-gnu", allLibs+" libnvvm.so") +
	under("usr/lib/nvidia-cuda-toolkit/bin", compiler+" cicc") +
	under("usr", headers+" lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc lib/cuda/nvvm/libdevice->../../nvidia-cuda-toolkit/libdevice")

// layout is a tree, and the directories that people put in their variables for it.
type layout struct {
	tree              string
	roots, bins, libs string
}

func testLayouts() map[string]layout {
	const (
		target = "targets/x86_64-linux/lib"
		wheels = "env/" + packages + "/nvidia"
		sdk    = "sdk/cuda/12.4"
		cudart = "store/a-cuda_cudart-12.4"
		nvcc   = "store/b-cuda_nvcc-12.4"
		math   = "store/c-libcublas-12.4"
	)
	usual := func(root string) string {
		return under(root+"/bin", tools+" "+compiler) + under(root, nvvm+" "+headers)
	}
	return map[string]layout{
		"debian": {tree: debianTree, roots: "usr usr/lib/cuda usr/lib/nvidia-cuda-toolkit", libs: "usr/lib/x86_64-linux-gnu"},
		"nvidia": {
			tree:  usual("usr/local/cuda") + under("usr/local/cuda/"+target, allLibs) + "usr/local/cuda/lib64->" + target,
			roots: "usr/local/cuda", bins: "usr/local/cuda/bin", libs: "usr/local/cuda/lib64",
		},
		"conda-forge": {
			tree:  usual("env") + under("env/lib", allLibs) + under("env", condaNumba+"conda-meta/cuda-cudart_linux-64-12.4.127-0.json"),
			roots: "env", bins: "env/bin", libs: "env/lib",
		},
		"conda-cudatoolkit": {
			tree:  under("env/lib", allLibs+" libnvvm.so libdevice.10.bc") + "env/conda-meta/cudatoolkit-12.4.0-0.json",
			roots: "env env/lib", libs: "env/lib",
		},
		"pip-cu12": {
			tree:  usual(wheels+"/cuda_nvcc") + under(wheels+"/cuda_runtime/lib", runtimeLibs) + under(wheels+"/cublas/lib", mathLibs+" "+otherLibs),
			roots: under(wheels, "cuda_nvcc cuda_runtime cublas ."), bins: wheels + "/cuda_nvcc/bin", libs: under(wheels, "cuda_runtime/lib cublas/lib"),
		},
		"pip-cu13": {
			tree:  usual(wheels+"/cu13") + under(wheels+"/cu13/lib", allLibs),
			roots: wheels + "/cu13", bins: wheels + "/cu13/bin", libs: wheels + "/cu13/lib",
		},
		"nix-split": {
			tree:  usual(nvcc) + under(cudart+"/lib", runtimeLibs) + under(math+"/lib", mathLibs+" "+otherLibs),
			roots: cudart + " " + nvcc + " " + math, bins: nvcc + "/bin", libs: cudart + "/lib " + math + "/lib",
		},
		"nvhpc": {
			tree:  usual(sdk) + under(sdk+"/lib64", runtimeLibs+" "+otherLibs) + under("sdk/math_libs/12.4/lib64", mathLibs),
			roots: sdk + " sdk sdk/math_libs/12.4", bins: sdk + "/bin", libs: sdk + "/lib64 sdk/math_libs/12.4/lib64",
		},
	}
}

// randomSettings sets some of the variables that people set, to some of the layout's directories.
func randomSettings(random *rand.Rand, l layout, root string) []shell.Setting {
	settings := []shell.Setting{{Name: "PATH", Op: shell.Set, Value: root + "/usr/bin"}}
	maybe := func(name string, op shell.Op, dir string) {
		if random.IntN(2) == 0 {
			settings = append(settings, shell.Setting{Name: name, Op: op, Value: root + "/" + dir})
		}
	}

	roots := strings.Fields(l.roots)
	for _, name := range rootVariables {
		maybe(name, shell.Set, roots[random.IntN(len(roots))])
	}
	for dir := range strings.FieldsSeq(l.bins) {
		maybe("PATH", shell.Prepend, dir)
	}
	for dir := range strings.FieldsSeq(l.libs) {
		maybe("LD_LIBRARY_PATH", shell.Prepend, dir)
	}
	// Now and then something is left over from another toolkit.
	if random.IntN(3) == 0 {
		maybe("CUDA_ROOT", shell.Set, "rival")
		maybe("PATH", shell.Prepend, "rival/bin")
		maybe("LD_LIBRARY_PATH", shell.Prepend, "rival/lib64")
	}
	maybe("CONDA_PREFIX", shell.Set, "env")
	maybe("NVHPC_ROOT", shell.Set, "sdk")
	return settings
}

func TestSettingsNeverMakeAnAuditWorse(t *testing.T) {
	for name, l := range testLayouts() {
		t.Run(name, func(t *testing.T) {
			bare, root := scene{toolkits: "rival=12.2", tree: l.tree + " usr/bin/gcc rival/bin/compute-sanitizer rival/lib64/libnvToolsExt.so"}.build(t)
			random := rand.New(rand.NewPCG(1, 2))
			tried := 0
			for range 80 {
				w := bare.With(randomSettings(random, l, root))
				w.Discovery = release.Parse([]string{"", "0.2.3", "0.3.5", "1.0.0"}[random.IntN(4)])
				toolkit := w.Machine.Toolkit()
				if toolkit == nil {
					continue
				}
				tried++
				for _, c := range All {
					if worse := howSettingsHarm(c, w, toolkit); worse != "" {
						t.Fatalf("%s under %v: %s", c.Title, w.Options.Env, worse)
					}
				}
			}
			if tried < 30 {
				t.Errorf("only %d environments pointed to the toolkit", tried)
			}
		})
	}
}

// howSettingsHarm makes the settings and says what is then worse, or returns "".
func howSettingsHarm(c *Consumer, w World, toolkit *detect.Toolkit) string {
	settled := w.With(c.Settings(w, toolkit, true))
	before := faults(c.Audit(w, toolkit))
	after := faults(c.Audit(settled, settled.Machine.Toolkit()))

	// To leave a toolkit of the wrong version is the aim, even if the right one has less.
	switches := c.Audit(w, toolkit).Instead != nil || len(c.Audit(w, toolkit).Conflicts) > 0
	if !switches && len(c.search(settled).lacking()) > len(c.search(w).lacking()) {
		return fmt.Sprintf("it lacked %v and now lacks %v", c.search(w).lacking(), c.search(settled).lacking())
	}
	if len(before) == 0 && len(after) > 0 {
		return fmt.Sprintf("all was well, and now %v", after)
	}
	curable := func(fault string) bool { return strings.HasSuffix(fault, "+env") || strings.HasPrefix(fault, "unseen") }
	if slices.ContainsFunc(after, curable) {
		return fmt.Sprintf("the audit asks for the settings again: %v", after)
	}
	return ""
}

func TestDebianNeedsNoRootVariable(t *testing.T) {
	w, root := scene{tree: debianTree, env: "PATH=$R/usr/bin CUDA_HOME=$R/usr"}.build(t)
	toolkit := w.Machine.Toolkit()
	unset := shell.Setting{Name: "CUDA_HOME", Op: shell.Unset}
	flag := shell.Setting{Name: "XLA_FLAGS", Op: shell.Append, Value: dataDirFlag + root + "/usr/lib/cuda"}

	for name, want := range map[string][]shell.Setting{"cuda.jl": {unset}, "xla": {unset, flag}} {
		c := Lookup(name)
		settings := c.Settings(w, toolkit, true)
		if !slices.Equal(settings, want) {
			t.Errorf("%s gets %v", name, settings)
		}
		if left := faults(c.Audit(w.With(settings), toolkit)); len(left) > 0 {
			t.Errorf("%s is left with %v", name, left)
		}
	}
}

func TestDebianBesideAnotherToolkit(t *testing.T) {
	w, root := scene{toolkits: "usr/local/cuda=12.2", tree: debianTree, env: "PATH=$R/usr/local/cuda/bin:$R/usr/bin"}.build(t)
	debian := w.Machine.At(root + "/usr")

	for name, want := range map[string]string{"cuda.jl": "", "numba": "misplaced:cudadevrt", "xla": ""} {
		c := Lookup(name)
		if got := strings.Join(faults(c.Audit(c.After(w, debian), debian)), " "); got != want {
			t.Errorf("%s is left with %q", name, got)
		}
	}
}

func TestSettingsDoNotHideTheWheels(t *testing.T) {
	w, _ := scene{toolkits: "cuda=12.2", tree: under("venv/"+packages+"/nvidia", jaxWheels), env: "CUDA_HOME=$R/cuda VIRTUAL_ENV=$R/venv"}.build(t)
	if worse := howSettingsHarm(Lookup("xla"), w, w.Machine.Toolkit()); worse != "" {
		t.Error(worse)
	}
}
