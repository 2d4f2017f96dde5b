//go:build linux && amd64

package main

import (
	"slices"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// TestDiscoveryCases holds check to what each real release of CUDA_Runtime_Discovery loaded.
func TestDiscoveryCases(t *testing.T) {
	for _, c := range scenarios(t, "discovery.json") {
		for discovery, loaded := range c.Loads {
			t.Run(c.Name+"/"+discovery, func(t *testing.T) {
				t.Parallel()
				c := c
				c.Cwd, c.Manifest = "app", map[string]string{"CUDA_Runtime_Discovery": discovery}
				c.Files = map[string]string{"app/Project.toml": fixture.Listing, "app/LocalPreferences.toml": fixture.Pin("12.4", true)}
				s := c.build(t)
				found := codes(s.report(s.run(c.words("check")...)))
				hasAny := func(wanted ...string) bool {
					return slices.ContainsFunc(wanted, func(code string) bool { return slices.Contains(found, code) })
				}

				fails := hasAny("component-missing", "component-misplaced", "toolkit-unreachable", "toolkit-missing")
				switch {
				case loaded == nil && !fails:
					t.Errorf("Julia loads nothing, but the findings are %v", found)
				case loaded != nil && *loaded == "12.4" && fails:
					t.Errorf("Julia loads 12.4, but the findings are %v", found)
				case loaded != nil && *loaded != "12.4" && !hasAny("toolkit-conflict", "drift"):
					t.Errorf("Julia loads %s, but the findings are %v", *loaded, found)
				}
			})
		}
	}
}
