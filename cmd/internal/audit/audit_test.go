package audit

import (
	"errors"
	"fmt"
	"path/filepath"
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
