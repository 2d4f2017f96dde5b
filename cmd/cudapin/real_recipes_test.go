//go:build realworld && linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// loginNode is the README's, with a real Julia. Under [sandbox.withSlurm] it has the partitions v100 and h100.
func loginNode(t *testing.T) *sandbox {
	s := realSandbox(t, "1.12")
	s.prepareReadme()
	s.write("slurm/bin/prolog", "#!/bin/sh\necho export SYSROOT="+s.path("nodes")+"/${SLURM_JOB_PARTITION%%,*}\n")
	s.write("slurm/gres.conf", "Name=gpu File=/dev/zero\n")
	s.write("slurm/more.conf", "TaskProlog="+s.path("slurm/bin/prolog")+`
SelectType=select/cons_tres
GresTypes=gpu
NodeName=DEFAULT Gres=gpu:1 Features=v100
PartitionName=v100 Nodes=gpu001
PartitionName=h100 Nodes=gpu001
`)
	s.write("home/.gitconfig", "[user]\nname = test\nemail = test@localhost\n")
	return s
}

// servePackages starts the package server once more, since Slurm runs in a network of its own.
func (s *sandbox) servePackages() string {
	return `python3 -m http.server --bind 127.0.0.1 --directory ` + s.path("server") + ` "${JULIA_PKG_SERVER##*:}" >/dev/null 2>&1 &
		curl --silent --output /dev/null --retry 5 --retry-connrefused "$JULIA_PKG_SERVER"`
}

// syncModel leaves the project as the README does.
func (s *sandbox) syncModel() {
	s.write("home/.config/cudapin/nodes.toml", fixture.Read(s, repository+"/testdata/demo/nodes.toml"))
	s.must("sh", "-c", "cudapin sync && git init --quiet")
}

func TestRealReadme(t *testing.T) {
	t.Parallel()
	s := loginNode(t)
	s.console("README.md", s.servePackages()+"\n"+s.beforeReadme(), "", s.withSlurm()...)
}

func TestRealGuide(t *testing.T) {
	t.Parallel()
	const page = "docs/guide.md"
	s := loginNode(t)
	s.syncModel()
	fixture.Uses(t, s.path("home/old-model"), "1.10.4", map[string]string{"CUDA": "5.4.3"})
	s.write("home/model/job.sh", codeBlocks(t, page, "sh")[0])

	// Pluto starts with a project of its own, and IJulia in the notebook's directory.
	s.write("home/model/pluto.jl", codeBlocks(t, page, "julia")[0]+`include("main.jl")`)
	s.want(s.run("julia", "--project="+s.path("embedded"), "pluto.jl"), 0, "running on CUDA 12.9")
	s.want(s.run("sh", "-c", "mkdir notebooks && cd notebooks && julia --project=@. ../main.jl"), 0, "running on CUDA 12.9")

	nothingIsLeft := `! cudapin get version && test ! -e LocalPreferences.toml && ! cudapin nodes | grep 00`
	s.console(page, s.servePackages(), nothingIsLeft, s.withSlurm()...)
}

func TestRealPullRequestRecipe(t *testing.T) {
	t.Parallel()
	const page = "docs/guide.md#Check every pull request"
	s := loginNode(t)
	s.write("home/model/Manifest.toml", fixture.Manifest(map[string]string{"CUDA": "5.11.3", "CUDA_Runtime_jll": "0.21.0"}))
	s.must("sh", "-c", "cudapin set 12.9 --export && git init --quiet && git add .")
	s.console(page, "", "", s.withSlurm()...)
	s.must("tar", "-chzf", s.path("server/cudapin.tar.gz"), "-C", s.path("sys/usr/bin"), "cudapin")

	// The runner has a clone, and neither Julia nor a depot.
	runner := realSandbox(t, "")
	runner.must("git", "clone", "--quiet", s.dir, "clone")
	runner.dir = runner.path("clone")
	workflow := strings.ReplaceAll(codeBlocks(t, page, "yaml")[0], "${{ vars.CUDAPIN_URL }}", s.env["JULIA_PKG_SERVER"]+"/cudapin.tar.gz")
	script := ""
	for _, line := range regexp.MustCompile(`(?m)^ +(CUDAPIN_\w+|- run): (.*)$`).FindAllStringSubmatch(workflow, -1) {
		if key, value := line[1], line[2]; key == "- run" {
			script += value + "\n"
		} else {
			runner.env[key] = value
		}
	}
	runner.must("bash", "-ec", script)

	runner.write("clone/Manifest.toml", fixture.Manifest(map[string]string{"CUDA": "5.8.2"}))
	runner.want(runner.run("bash", "-ec", script), 1, "h100", "[node-unfit]")
}

// buildImage carries out a Dockerfile's ENV and RUN lines in the sandbox, and returns a script for its entry point.
func (s *sandbox) buildImage(dockerfile string) (entryPoint string) {
	s.Helper()
	var exports, build string
	var words []string
	for line := range strings.Lines(s.rooted(dockerfile)) {
		switch instruction, rest, _ := strings.Cut(line, " "); instruction {
		case "ENV":
			exports += "export " + rest
		case "RUN":
			build += exports + "(" + rest + ") || exit\n"
		case "ENTRYPOINT":
			fixture.Must(s, json.Unmarshal([]byte(rest), &words))
		}
	}
	s.must("sh", "-c", build)
	return exports + `[ -z "$OVERRIDES" ] || export $OVERRIDES; exec ` + shell.Command(words...)
}

func TestRealContainerRecipe(t *testing.T) {
	const page = "docs/guide.md#Build a container"
	for i, dockerfile := range codeBlocks(t, page, "dockerfile") {
		t.Run(strings.Fields(dockerfile)[1], func(t *testing.T) {
			t.Parallel()
			s := realSandbox(t, "1.12")
			s.addPartitions()
			s.enterModel("app", "opt/depot")
			s.dir = s.root
			if strings.Contains(dockerfile, "nvidia/cuda:12.6") {
				fixture.Toolkit(t, s.path("sys/usr/local/cuda"), "12.6")
				fixture.Link(t, s.path("nodes/h100/usr/local"), s.path("sys/usr/local"))
			}
			entryPoint := s.buildImage(dockerfile)
			want := []string{"running on CUDA 12.9", "running on CUDA 12.6"}[i]

			s.want(s.run("sh", "-c", entryPoint), 125, "[driver-missing]")
			s.env["SYSROOT"] = s.path("nodes/h100")
			depot := fixture.Snapshot(t, s.path("opt/depot/compiled"))
			s.want(s.run("sh", "-c", entryPoint), 0, want)
			if fixture.Snapshot(t, s.path("opt/depot/compiled")) != depot {
				t.Error("Julia precompiled again")
			}

			// This Apptainer passes on only what --cleanenv does.
			s.write("entry.sh", entryPoint)
			s.write("sys/usr/bin/apptainer", `#!/bin/sh
				exec env -i HOME="$HOME" PATH="$PATH" SYSROOT="$SYSROOT" JULIA_PKG_SERVER= OVERRIDES="$(env | sed -n s/^APPTAINERENV_//p)" sh entry.sh`)
			job := s.rooted(codeBlocks(t, page, "sh")[0])
			s.want(s.run("env", "CUDA_VISIBLE_DEVICES=0", "sh", "-c", job), 0, want)
			s.want(s.run("env", "CUDA_VISIBLE_DEVICES=", "sh", "-c", job), 125, "CUDA_VISIBLE_DEVICES")
		})
	}
}

const (
	adminPage  = "docs/admin.md"
	modulePart = adminPage + "#Fit it into your Julia module"
)

// adminNode has two toolkits, and the projects of the admin's page beside the model.
func adminNode(t *testing.T) *sandbox {
	s := loginNode(t)
	fixture.Must(t, os.Chmod(filepath.Dir(s.root), 0o755))
	fixture.Toolkit(t, s.path("apps/cuda/12.4"), "12.4")
	fixture.Toolkit(t, s.path("apps/cuda/12.6"), "12.6")
	fixture.Tree(t, s.path("apps/cuda"), "12.4/bin/compute-sanitizer 12.6/bin/compute-sanitizer")
	for dir, release := range map[string]string{"ann/nanogpt": "5.4.3", "bob/ocean": "5.9.7"} {
		fixture.Uses(t, s.path("home/"+dir), "1.10.4", map[string]string{"CUDA": release})
	}
	s.write("home/bob/ocean/LocalPreferences.toml", fixture.Pin("12.4", true))
	s.dir = s.path("home")
	return s
}

// addA100Node gives the cluster a second kind of node, and both an nvidia-smi that answers a scan.
func (s *sandbox) addA100Node() {
	const more = "NodeName=a1 NodeAddr=127.0.0.1 Port=7001 Features=a100\nPartitionName=a100 Nodes=a1\n"
	s.write("slurm/more.conf", fixture.Read(s, s.path("slurm/more.conf"))+more)
	s.write("sys/usr/bin/nvidia-smi", `#!/bin/sh
		case $SLURMD_NODENAME$1 in
		a1*driver_version*) echo 550.54.14, NVIDIA A100-SXM4-80GB ;;
		*driver_version*) echo 535.104.05, Tesla V100-SXM2-32GB ;;
		*) cat "$SYSROOT/gpus" ;;
		esac`)
}

func TestRealSiteRecipe(t *testing.T) {
	for _, system := range moduleSystems(t) {
		t.Run(system.name, func(t *testing.T) {
			t.Parallel()
			s := adminNode(t)
			s.addA100Node()
			// The page links the Lua file. This links the one that its table names for the module system.
			ln := fmt.Sprintf(`ln() { command ln -s "${2%%/*}/%s" "${3%%.lua}%s"; }`, system.file, system.suffix)

			// Slurm plays mpirun. The model's pin drifts, so that the check fails.
			mpirun := `export CUDAPIN_STRICT=1; cudapin set 12.4 && mpirun() { shift; srun --label --kill-on-bad-exit --overcommit -n 4 "$@"; }
				{ ` + codeBlocks(t, adminPage+"#Test a partition", "sh")[0] + ` } >fleet.txt
				cat fleet.txt; grep -q drift fleet.txt && ! grep -e unreadable -e 'no report' fleet.txt`
			s.console(adminPage, system.init+ln, mpirun, s.withSlurm()...)
		})
	}
}

func TestRealSiteRecipeJuliaModule(t *testing.T) {
	t.Parallel()
	s := adminNode(t)
	s.must("cudapin", "site", "../apps/julia-cuda/12.4", "12.4", "--local", "--toolkit", "../apps/cuda/12.6")
	fixture.Link(t, s.path("apps/modules/julia-cuda/12.4.lua"), s.path("apps/julia-cuda/12.4/modulefile.lua"))
	fixture.Link(t, s.path("apps/julia/bin/julia"), tool(t, "julia-1.12/bin/julia"))
	s.write("apps/modules/julia/1.12.lua", s.rooted(codeBlocks(t, modulePart, "lua")[0]))
	s.write("apps/julia-mpi/Project.toml", codeBlocks(t, modulePart, "toml")[0])
	s.write("apps/wrapper/julia", s.rooted(codeBlocks(t, modulePart, "sh")[0]))
	fixture.Must(t, os.Chmod(s.path("apps/wrapper/julia"), 0o755))
	s.env["MODULEPATH"] = s.path("apps/modules")
	loaded := func(script string) outcome {
		return s.run("bash", "-c", lmod+"module load julia && "+script)
	}

	s.want(loaded("julia --project=model model/main.jl"), 0, "[drift]", "running on CUDA 12.4")
	s.write("home/others.jl", `using UUIDs
		println(Base.get_preferences(UUID("3da0fdf6-3ccc-4f1b-acd9-58baa6c99267"))["binary"])
		println(Base.get_preferences(UUID("f67ccb44-e63f-5c2f-98bd-6dc0ccc4ba2f"))["libhdf5"])`)
	if o := s.want(loaded("julia others.jl"), 0, "system\n", "libhdf5.so"); o.stderr != "" {
		t.Errorf("the wrapper is not silent without CUDA: %s", o.stderr)
	}

	help := s.want(loaded("module help julia"), 0, "--project")
	advised := regexp.MustCompile(`cudapin \w+`).FindAllString(help.stdout+help.stderr, -1)
	if !slices.Contains(advised, "cudapin sync") {
		t.Fatalf("module help advises %q", advised)
	}
	s.want(loaded("cd model && "+strings.Join(advised, " && ")), 0, "CUDA 12.6, local")
}
