//go:build realworld && linux && amd64

package main

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

var pkgAlone = []string{"julia", "--project", "--startup-file=no", "-e", "import Pkg; Pkg.instantiate(); Pkg.precompile()"}

func BenchmarkSyncWithNothingToDo(b *testing.B) {
	for _, julia := range julias {
		b.Run(julia, func(b *testing.B) {
			c := newClone(b, julia, "CUDA", "Lazy_jll")
			release := build(b, c.path("bin/release"), "")
			c.must(release, "sync")
			ms := race(b, c.sandbox, map[string][]string{"sync": {release, "sync"}, "pkg": pkgAlone}, nothing)
			b.ReportMetric(ms["pkg"]/ms["sync"], "pkg/sync")
		})
	}
}

// BenchmarkSyncCold starts from a pinned project with a Manifest, and a depot that has only the registry.
func BenchmarkSyncCold(b *testing.B) {
	s := realSandbox(b, "1.12")
	large, send := s.packMathLibraries()
	for _, julia := range julias {
		b.Run(julia, func(b *testing.B) {
			c := newClone(b, julia, "CUDA")
			url := c.registry.Serve("/artifact/"+large.Tree, "large", send)
			c.registry.AddHooked("CUDA_Runtime", "0.21.1+0", large.TOML("CUDA_Runtime", "12.9", url))
			release := build(b, c.path("bin/release"), "")
			emptyDepot := func() {
				fixture.Must(b, os.RemoveAll(c.path("home/.julia")))
				c.registry.Install(b, c.path("home/.julia"))
			}
			emptyDepot()

			// GNU time would give Julia's peak. The last Julia that sync starts reads that of its parent.
			c.write("sys/usr/bin/watched", "#!/bin/sh\ngrep VmHWM /proc/$PPID/status >$HOME/peak\nexec julia \"$@\"\n")
			c.must(release, "sync", "--", "watched")
			kilobytes, err := strconv.ParseFloat(strings.Fields(fixture.Read(b, c.path("home/peak")))[1], 64)
			fixture.Must(b, err)

			ms := race(b, c.sandbox, map[string][]string{"sync": {release, "sync"}, "pkg": pkgAlone}, emptyDepot)
			b.ReportMetric(ms["pkg"]/ms["sync"], "pkg/sync")
			b.ReportMetric(kilobytes/1000, "cudapin-MB")
		})
	}
}
