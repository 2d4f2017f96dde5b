//go:build realworld && linux && amd64

package main

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// On Debian env unsets variables, which each language spells in its own way.
func TestRealShellsUnset(t *testing.T) {
	modulecmd := tool(t, "environment-modules/usr/lib/x86_64-linux-gnu/modulecmd.tcl")
	const initLmod = ". /usr/share/lmod/lmod/init/bash; "
	for name, c := range map[string]struct{ shell, script string }{
		"bash":                {shell: "bash", script: `eval "$(cudapin env)"`},
		"tcsh":                {shell: "tcsh", script: "eval \"`cudapin env --format csh`\""},
		"fish":                {shell: "fish", script: "cudapin env --format fish | source"},
		"PowerShell":          {shell: "pwsh", script: "cudapin env --format powershell | Out-String | Invoke-Expression"},
		"Lmod":                {shell: "bash", script: initLmod + "cudapin env --format lmod >modules/cuda.lua && module load cuda"},
		"Environment Modules": {shell: "bash", script: `cudapin env --format tcl >modules/cuda && eval "$(tclsh ` + modulecmd + ` bash load cuda)"`},
	} {
		s := realSandbox(t, "")
		fixture.Tree(t, s.root, "modules/.keep sys/usr/lib/x86_64-linux-gnu/libcudart.so=12.4")
		s.env["PATH"] += ":" + tool(t, "powershell/bin")
		s.env["POWERSHELL_TELEMETRY_OPTOUT"] = "1"
		s.env["POWERSHELL_UPDATECHECK"] = "Off"
		s.env["MODULEPATH"] = s.path("modules")
		s.env["CUDA_HOME"] = s.path("sys/usr")

		o := s.run(c.shell, "-c", c.script+" && env")
		s.want(o, 0, "MODULEPATH=")
		if strings.Contains("\n"+o.stdout, "\nCUDA_HOME=") {
			t.Errorf("%s leaves CUDA_HOME set", name)
		}
	}
}

// Real Numba takes no toolkit from a CONDA_PREFIX that is not its interpreter's.
func TestRealNumbaIgnoresAnotherPrefix(t *testing.T) {
	s := realSandbox(t, "")
	s.env["PATH"] = tool(t, "numba/bin") + ":" + s.env["PATH"]
	s.env["CONDA_PREFIX"] = tool(t, "cudatoolkit-11.8")
	const libdevice = "from numba.cuda.cudadrv import libs; print('libdevice:', libs.get_libdevice())"

	s.want(s.run("python", "-c", libdevice), 0, "libdevice: None")
	s.want(s.run("cudapin", "check", "--for", "numba"), 1, "libdevice")

	s.must("cudapin", "link", "tree")
	withTree := `eval "$(cudapin env --for numba --toolkit tree)" && cudapin check --strict --for numba && python -c "` + libdevice + `"`
	s.want(s.run("sh", "-c", withTree), 0, "libdevice: "+s.path("tree"))
}
