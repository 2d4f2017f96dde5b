//go:build realworld && linux && amd64

package main

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestRealOddManifests(t *testing.T) {
	const script = `
		jll = Base.PkgId(Base.UUID(ARGS[1]), "CUDA_Runtime_jll")
		println(try dirname(dirname(Base.locate_package(jll))) catch; "nowhere" end)
		println(try @eval(using CUDA); "loads" catch; "throws" end)`
	for _, julia := range julias {
		s := realSandbox(t, julia)
		s.write("Project.toml", "[deps]\nCUDA = \"052768ef-5323-5732-b1bb-66c8b64840ba\"\n")
		s.write("CUDA/src/CUDA.jl", "module CUDA; using CUDA_Runtime_jll; end")
		for _, c := range fixture.OddManifests() {
			s.write("Manifest.toml", c.Text)
			uses := ""
			if strings.Contains(c.Text, `deps = ["Other"]`) {
				uses = "using Other;"
			}
			for _, dir := range []string{"first", "second"} {
				s.write(dir+"/src/CUDA_Runtime_jll.jl", "module CUDA_Runtime_jll; "+uses+" end")
			}
			answer := s.must("julia", "--startup-file=no", "--compile=min", "--compiled-modules=no", "--project", "-e", script, prefs.UUID(prefs.Runtime))
			dir, verdict, _ := strings.Cut(answer, "\n")

			config, err := prefs.Load(prefs.Options{Env: s.env, Dir: s.root})
			fixture.Must(t, err)
			packages, err := config.Loadable()
			if loads := err == nil && config.ManifestFault() == nil; loads != (verdict == "loads") {
				t.Errorf("Julia %s, %s: it %s, but cudapin has %v and %v", julia, c.Name, verdict, err, config.ManifestFault())
			}
			if jll := packages[prefs.UUID(prefs.Runtime)]; err == nil && jll.Path != dir {
				t.Errorf("Julia %s, %s: the JLL is in %s, but cudapin has %q", julia, c.Name, dir, jll.Path)
			}
		}
	}
}
