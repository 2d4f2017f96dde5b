//go:build linux && amd64

package artifacts

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestOnlyDeadStagingIsRemoved(t *testing.T) {
	p := projectWith(t, newServer(t).Put("/a", runtimeArtifact.Archive))
	p.wantInstalled(p.fetch())
	parent := p.root + "/depot/artifacts"
	live, err := newStaging(&newDirs{}, parent)
	fixture.Must(t, err)
	defer live.remove()

	const (
		atOnce = iota
		afterAnHour
		never
	)
	removed := map[string]int{
		hostPrefix() + "1":         atOnce,
		".cudapin-0000abcd-2.dead": atOnce,
		".cudapin-0000abcd-3":      afterAnHour, // another host's
		".cudapin-4":               afterAnHour, // as the first release named them
		filepath.Base(live.dir):    never,
		"jl_5":                     never, // Julia's own
	}
	for name := range removed {
		fixture.Write(t, parent+"/"+name+"/lib/half", "")
	}
	for phase, wait := range []time.Duration{50 * time.Minute, 20 * time.Minute} {
		fixture.Must(t, p.clock.Sleep(t.Context(), wait))
		fixture.Must(t, p.fetch())
		for name, when := range removed {
			_, err := os.Stat(parent + "/" + name)
			if gone := err != nil; gone != (when <= phase) {
				t.Errorf("after %s, %s: %v", p.clock.Elapsed(), name, err)
			}
		}
	}
}
