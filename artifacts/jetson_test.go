//go:build linux && amd64

package artifacts

import (
	"fmt"
	"testing"

	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// The compiler's hook sets no cuda_platform before 0.5, so on a Jetson Julia takes an Arm server's entry.
func TestCompilerEntryOnAJetson(t *testing.T) {
	for _, c := range []struct{ version, tag, want string }{
		{version: "0.4.4+1", tag: "12", want: "12/aarch64/sbsa"},
		{version: "0.5.1+0", tag: "12.6", want: "12.6/aarch64/jetson"},
	} {
		p := newProject(t, fixture.Pin("12.6", false))
		p.develop(prefs.Compiler, c.version, entries("CUDA_Compiler", c.tag+"/aarch64/sbsa", c.tag+"/aarch64/jetson"))
		plan := p.plan(Options{Platform: "aarch64-linux-gnu-cuda_platform+jetson"})
		if want := fmt.Sprintf("%x", fmt.Sprintf("%-20s", c.want)); len(plan.Artifacts) != 1 || plan.Artifacts[0].Tree != want {
			t.Errorf("%s: got %+v, want the entry %s", c.version, plan.Artifacts, c.want)
		}
	}
}
