//go:build linux && amd64

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// addPartitions makes the systems of the manual's GPU nodes. A job gets one by taking nodes/NAME as its SYSROOT.
func (s *sandbox) addPartitions() {
	for name, node := range map[string]struct{ driver, cuda, gpu, capability string }{
		"v100": {"535.104.05", "12.2", "Tesla V100-SXM2-32GB", "7.0"},
		"h100": {"580.65.06", "13.0", "NVIDIA H100 80GB HBM3", "9.0"},
	} {
		root := s.path("nodes/" + name)
		libcuda := fixture.Libcuda{Version: node.cuda, GPU: node.capability, Name: node.gpu}
		fixture.Write(s, root+"/usr/lib/libcuda.so."+node.driver, libcuda.Bytes())
		fixture.Tree(s, root, "dev/nvidiactl usr/lib/libcuda.so.1->libcuda.so."+node.driver)
		fixture.Write(s, root+"/gpus", fmt.Sprintf("%s, %s, GPU-0a\n", node.capability, node.gpu))
	}
	s.write("sys/usr/bin/nvidia-smi", "#!/bin/sh\nexec cat \"$SYSROOT/gpus\"\n")
}

// enterModel makes a project with no pin, on the stand-ins for CUDA.jl 5.11 and its JLLs.
// The depot has their sources, and a package server has the runtime's artifacts.
func (s *sandbox) enterModel(dir, depot string) {
	const cuda = "052768ef-5323-5732-b1bb-66c8b64840ba"
	s.dir = s.path(dir)
	fixture.Standin(s, s.dir, s.path(depot))
	fixture.Must(s, os.CopyFS(s.path("CUDA"), os.DirFS(repository+"/testdata/fixture/standin-cuda")))
	s.write(dir+"/Project.toml", fmt.Sprintf("[deps]\nCUDA = %q\n", cuda))
	s.write(dir+"/Manifest.toml", fixture.Read(s, s.dir+"/Manifest.toml")+fmt.Sprintf(
		"\n[[deps.CUDA]]\ndeps = [%q]\npath = %q\nuuid = %q\nversion = \"5.11.3\"\n", prefs.Runtime, s.path("CUDA"), cuda))
	s.write(dir+"/main.jl", codeBlocks(s, "README.md", "julia")[0])
	// With no registry at all, Pkg would clone the public one.
	s.write(depot+"/registries/Empty/Registry.toml", "name = \"Empty\"\nuuid = \"33333333-2222-3333-4444-555555555555\"\n[packages]\n")

	server := httptest.NewServer(http.FileServer(http.Dir(s.path("server"))))
	s.Cleanup(server.Close)
	s.env["JULIA_PKG_SERVER"] = server.URL
	listing := ""
	for _, version := range []string{"12.4", "12.6", "12.9", "13.0"} {
		for _, arch := range []string{"x86_64", "aarch64"} {
			artifact := fixture.Pack(map[string]string{"version": version + arch})
			fixture.Write(s, s.path("server/artifact/"+artifact.Tree), artifact.Archive)
			listing += strings.Replace(artifact.TOML("CUDA_Runtime", version), "x86_64", arch, 1)
		}
	}
	s.write(depot+"/packages/CUDA_Runtime_jll/rHNkN/Artifacts.toml", listing)
}

// prepareReadme makes the README's login node.
func (s *sandbox) prepareReadme() {
	fixture.Must(s, os.CopyFS(s.path("testdata/demo"), os.DirFS(repository+"/testdata/demo")))
	s.addPartitions()
	s.enterModel("home/model", "home/.julia")
}

// beforeReadme returns a script that loads the toolkit from which the README's pin drifts.
// Its go only names a GOPATH in the sandbox. TestRealInstall has the real one.
func (s *sandbox) beforeReadme() string {
	fixture.Toolkit(s, s.path("apps/cuda/12.6"), "12.6")
	return "go() { echo $HOME/go; }; export CUDA_HOME=" + s.path("apps/cuda/12.6")
}

// Scripts play Slurm and Julia here. TestRealReadme has the real ones.
func TestReadme(t *testing.T) {
	golden(t, "testdata/demo/cuda/lib64/libcudart.so.12.6", string(fixture.Cudart("real", "12.6")))
	s := newSandbox(t)
	s.prepareReadme()
	s.write("sys/usr/bin/sinfo", "#!/bin/sh\necho 'n1|v100|up|idle|gpu:v100:1|(null)'\n")
	s.write("sys/usr/bin/scontrol", "#!/bin/sh\necho NodeName=n1 Arch=x86_64\n")
	s.write("sys/usr/bin/srun", "#!/bin/sh\nexport SYSROOT=\"$SYSROOT/../nodes/$2\"; shift 4; exec \"$@\"\n")
	s.write("sys/usr/bin/sbatch", "#!/bin/sh\nexec srun -p $3 --gres gpu:1 sh -c \"$9\" >$7\n")
	s.write("sys/usr/bin/julia", `#!/bin/sh
tell() { printf 'cudapin-sync\t%s\t%s\n' "$@"; }
case " $* " in
*" look online "*) tell julia 1.12.5; [ -e precompiled ] || tell uncached CUDA; tell done ;;
*" -e "*) : >precompiled; tell done ;;
*) echo running on CUDA $(cudapin get version) ;;
esac
`)
	s.console("README.md", s.beforeReadme(), "", "sh", "-c")
}

func TestToolkitsPage(t *testing.T) {
	s := newSandbox(t)
	s.dir = s.root
	fixture.Toolkit(t, s.path("sys/usr/local/cuda"), "12.6")
	fixture.Toolkit(t, s.path("apps/cuda/12.4"), "12.4")
	fixture.Tree(t, s.path("apps"), "cudnn/8.9/lib/libcudnn.so.8")
	fixture.Write(t, s.path("build/solver"), fixture.Library{Needed: []string{"libcudart.so.12"}}.Bytes())
	s.console("docs/toolkits.md", "", "test -e ~/cuda/lib64/libcudnn.so", "sh", "-c")
}

func TestLinksOfTheManual(t *testing.T) {
	pages, err := filepath.Glob(repository + "/docs/*.md")
	fixture.Must(t, err)
	for _, page := range append(pages, repository+"/README.md", repository+"/testdata/README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^:#)]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(fixture.Read(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), link[1]), link[2]
			if link[1] == "" {
				target = page
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasHeading(fixture.Read(t, target), anchor) {
				t.Errorf("%s: the link %s is dead", page, link[0])
			}
		}
	}
}

// hasHeading reports whether a page has a heading to which GitHub gives this anchor.
func hasHeading(page, anchor string) bool {
	plain := regexp.MustCompile(`[^\w\n# -]`).ReplaceAllString(strings.ToLower(page), "")
	return strings.Contains(strings.ReplaceAll(plain, " ", "-"), "#-"+anchor+"\n")
}
