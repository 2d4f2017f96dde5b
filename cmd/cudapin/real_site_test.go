//go:build realworld && linux && amd64

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/shell"
	"github.com/cudapin/cudapin/testdata/fixture"
)

const awkward = `it's a "b" $(echo c) ` + "`echo d`" + ` !e \f [g] {h} ’i’ *`

func TestRealShellsReadEnvBack(t *testing.T) {
	for shell, script := range map[string]string{
		"bash": `eval "$(cudapin env --for xla)"`,
		"zsh":  `eval "$(cudapin env --for xla)"`,
		"tcsh": "eval \"`cudapin env --for xla --format csh`\"",
		"fish": "cudapin env --for xla --format fish | source",
		"pwsh": "cudapin env --for xla --format powershell | Out-String | Invoke-Expression",
	} {
		for _, old := range []string{"unset", "", "/old dir:/older"} {
			s := realSandbox(t, "")
			root := s.path(awkward)
			s.env["PATH"] += ":" + tool(t, "powershell/bin")
			s.env["POWERSHELL_TELEMETRY_OPTOUT"], s.env["POWERSHELL_UPDATECHECK"] = "1", "Off"
			fixture.Toolkit(t, root, "12.4")
			s.env["CUDAPIN_TOOLKIT"], s.env["XLA_FLAGS"], s.env["LC_ALL"] = root, "--xla_dump_to=/x", "C.UTF-8"
			want := root + "/lib64"
			if old != "unset" {
				s.env["LD_LIBRARY_PATH"], want = old, strings.TrimSuffix(want+":"+old, ":")
			}
			s.want(s.run(shell, "-c", script+" && env && env -u CUDAPIN_TOOLKIT -u CUDA_ROOT cudapin check --strict --for xla"), 0,
				"CUDA_HOME="+root+"\n", "LD_LIBRARY_PATH="+want+"\n", "PATH="+root+"/bin:", "XLA_FLAGS=--xla_dump_to=/x --xla_gpu_cuda_data_dir=")
		}
	}
}

const lmod = ". /usr/share/lmod/lmod/init/bash\n"

func TestRealModuleSystems(t *testing.T) {
	modules := `module() { eval "$(tclsh ` + tool(t, "environment-modules/usr/lib/x86_64-linux-gnu/modulecmd.tcl") + ` bash "$@")"; }` + "\n"
	for name, c := range map[string]struct{ init, file, load, unload string }{
		"Lmod, Lua":           {lmod, "modulefile.lua", "module load site", "module unload site"},
		"Lmod, Tcl":           {lmod, "modulefile.tcl", "module load site", "module unload site"},
		"Environment Modules": {modules, "modulefile.tcl", "module load site", "module unload site"},
		"activate.sh":         {"", "activate.sh", ". modules/site/1", "cudapin_deactivate"},
	} {
		for _, old := range []string{"unset", "", ":/mine"} {
			t.Run(name+"/"+old, func(t *testing.T) {
				t.Parallel()
				s := realSandbox(t, "1.12")
				site, toolkit := s.path(`site's "a" $x [y] \z dir`), s.path(`cuda 12's $z`)
				fixture.Toolkit(t, toolkit, "12.4")
				s.must("cudapin", "site", site, "12.4", "--local", "--toolkit", toolkit)
				fixture.Link(t, s.path("modules/site/1"+strings.TrimSuffix(strings.TrimSuffix(filepath.Ext(c.file), ".tcl"), ".sh")), site+"/"+c.file)
				s.write("pins.jl", "using Dates\n"+fixture.Read(t, repository+"/testdata/julia/pins.jl"))
				if s.env["MODULEPATH"] = s.path("modules"); old != "unset" {
					s.env["JULIA_LOAD_PATH"] = old
				}
				o := s.run("bash", "-c", c.init+c.load+` && julia pins.jl && cudapin check --strict --ignore project-missing && echo "$CUDA_HOME" "$JULIA_LOAD_PATH" && `+
					c.unload+` && julia pins.jl && echo "<${CUDA_HOME-}${LD_LIBRARY_PATH-}${JULIA_DEPOT_PATH-}>" "$JULIA_LOAD_PATH"`)
				s.want(o, 0, "12.4 true 12.4 true\n"+toolkit+" ", site+"\nnone false none false\n<>")
				if old == ":/mine" {
					s.want(o, 0, " :/mine:"+site, "<> :/mine\n")
				}
			})
		}
	}
}

func TestRealEmptyRoot(t *testing.T) {
	s := realSandbox(t, "")
	build(t, s.path("root/cudapin"), "nodlopen")
	s.write("root/cuda/lib/libcudart.so.12", fixture.Read(t, tool(t, "cudart-12.6/lib/libcudart.so.12")))
	s.must("cudapin", "set", "12.4", "--local", "--project", "root/app")
	before := fixture.Snapshot(t, s.path("root"))
	start := func(env ...string) outcome {
		cmd := exec.CommandContext(t.Context(), "/cudapin", "exec", "--", "/cudapin", "--version")
		cmd.Dir, cmd.Env = "/", append(env, "CUDAPIN_PROJECT=/app", "CUDA_HOME=/cuda", "CUDAPIN_IGNORE=component-missing", "JULIA_PKG_SERVER=")
		cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: s.path("root"), Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
		return s.finish(cmd)
	}
	s.want(start(), 0, "[drift]", "(nodlopen)")
	if o := s.want(start("CUDAPIN_STRICT=1"), 125, "[drift]"); o.stdout != "" || fixture.Snapshot(t, s.path("root")) != before {
		t.Errorf("the command ran, or a file changed: %s", o.stdout)
	}
}

func TestRealFullDisk(t *testing.T) {
	s := realSandbox(t, "")
	fetch := shell.Command(s.fetchable(fixture.Content)...)
	s.want(s.run("unshare", "--mount", "sh", "-c", `mkdir small && mount -t tmpfs -o size=1m tmpfs small && cudapin set 12.4 --project small/app || exit
		`+fetch+` --depot small/depot; echo "fetch $?"
		cat /dev/zero > small/rest; cudapin set 12.6 --project small/app; echo "set $?"
		cudapin get version --project small/app; find small | sort | tr '\n' ' '`), 0, "cannot write: no space left on device",
		"fetch 3\nset 3\n12.4\nsmall small/app small/app/LocalPreferences.toml small/app/Project.toml small/rest ")
}

func TestRealClusterShell(t *testing.T) {
	s := realSandbox(t, "")
	fixture.Toolkit(t, s.path("cuda"), "12.4")
	fixture.Toolkit(t, s.path("newer"), "12.6")
	s.must("cudapin", "set", "12.4", "--local")
	s.write("bin/node", `#!/bin/sh
		case $1 in gpu007) export CUDA_HOME=newer ;; gpu010) echo "no route" >&2; exit 255 ;; *) export CUDA_HOME=cuda ;; esac
		exec cudapin check --json`)
	s.want(s.run("sh", "-c", "clush --worker exec -w 'gpu[001-012]' bin/node %h 2>&1 | cudapin fleet"), 1,
		"gpu[001-006,008-009,011-012]", "[drift]", "2 lines could not be read", "gpu010: no route")
	s.want(s.run("sh", "-c", "clush -b --worker exec -w 'gpu[001-009]' bin/node %h 2>&1 | cudapin fleet"), 0,
		"gpu[001-006,008-009]", "OK: 9 nodes passed")
	s.want(s.run("sh", "-c", "clush -b --worker exec -w 'gpu[001-012]' bin/node %h 2>&1 | cudapin fleet"), 1, "No report from: gpu010")
}

// withSlurm returns the words that run a bash script on a one-node cluster, in a network of its own.
func (s *sandbox) withSlurm() []string {
	script, err := filepath.Abs(repository + "/testdata/with-slurm.sh")
	fixture.Must(s, err)
	return []string{"unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "bash", script, s.path("slurm")}
}

func TestRealSlurm(t *testing.T) {
	t.Parallel()
	s := realSandbox(t, "")
	// The long path makes each report several of Slurm's pieces long.
	s.env["JULIA_PROJECT"] = s.path(strings.Repeat("a long: path/", 100))
	s.must("cudapin", "set", "12.4")
	s.want(s.run(append(s.withSlurm(), `srun --label --overcommit -n 12 cudapin check --json 2>&1 | cudapin fleet; echo "all $?"
		srun --label --overcommit -n 2 sh -c 'test $SLURM_PROCID = 0 && exec cudapin check --json' 2>&1 | cudapin fleet; echo "one dead $?"`)...), 0,
		"OK: 1 node passed", "\nall 0", "srun: error: gpu001: task 1: Exited with exit code 1\none dead 1")
}
