package audit

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestLimitOnProjects(t *testing.T) {
	const projects = 40
	root := t.TempDir()
	for i := range projects {
		dir := filepath.Join(root, fmt.Sprint(i%3), fmt.Sprint(i))
		fixture.Uses(t, dir, "1.12.5", map[string]string{"CUDA": "5.9.0"})
	}
	setup := Setup{Search: detect.Options{Env: map[string]string{}, SysRoot: t.TempDir()}}
	opts := Options{Dirs: []string{root}, Setup: setup.ForOthers(), Limit: projects}

	report, err := Run(opts)
	if err != nil || len(report.Projects) != projects {
		t.Errorf("at the limit: %+v, %v", report, err)
	}
	for _, limit := range []int{projects - 1, 1} {
		opts.Limit = limit
		if _, err := Run(opts); !errors.Is(err, ErrTooMany) {
			t.Errorf("a limit of %d gave %v", limit, err)
		}
	}
}

func TestWorkersStartTheDriverOnce(t *testing.T) {
	var asked atomic.Int32
	failure := errors.New("the library crashed")
	shared := Setup{Search: detect.Options{
		Env: map[string]string{},
		Probe: func(string, detect.Call) (detect.Answer, error) {
			asked.Add(1)
			return detect.Answer{}, failure
		},
	}}.ForOthers()

	var group sync.WaitGroup
	for i := range workers {
		group.Go(func() {
			if _, err := shared.Search.Probe(fmt.Sprint("libcuda.so.", i%2), detect.Devices); !errors.Is(err, failure) {
				t.Errorf("worker %d got %v", i, err)
			}
		})
	}
	group.Wait()
	if asked.Load() != 2 {
		t.Errorf("two libraries were asked %d times", asked.Load())
	}
}
