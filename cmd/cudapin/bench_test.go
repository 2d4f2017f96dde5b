//go:build linux && amd64

package main

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// race runs the commands in turn, so that each meets the same noise, and reports
// each one's median time and its peak memory. It returns the medians in milliseconds.
// Each command must succeed, and before is called before each.
func race(b *testing.B, s *sandbox, commands map[string][]string, before func()) map[string]float64 {
	b.Helper()
	return raceUpToStatus(b, s, commands, before, 0)
}

// raceUpToStatus is race for commands that may exit with a status up to worst.
func raceUpToStatus(b *testing.B, s *sandbox, commands map[string][]string, before func(), worst int) map[string]float64 {
	b.Helper()
	names := slices.Sorted(maps.Keys(commands))
	times := map[string][]float64{}
	for b.Loop() {
		for _, name := range names {
			before()
			cmd := s.command(commands[name]...)
			start := time.Now()
			_ = cmd.Run() // The status tells, which is -1 if it did not run or was killed.
			times[name] = append(times[name], time.Since(start).Seconds()*1000)
			if status := cmd.ProcessState.ExitCode(); status < 0 || status > worst {
				b.Fatalf("%s: %v", name, s.run(commands[name]...))
			}
		}
	}

	medians := map[string]float64{}
	for _, name := range names {
		slices.Sort(times[name])
		medians[name] = times[name][len(times[name])/2]
		b.ReportMetric(medians[name], name+"-ms")
		before()
		reportMemory(b, s, name, commands[name])
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

// reportMemory asks GNU time, which forks from a small process. A child of this one would inherit its peak.
func reportMemory(b *testing.B, s *sandbox, name string, command []string) {
	gnuTime, err := exec.LookPath("time")
	if err != nil {
		return
	}
	words := strings.Fields(s.run(slices.Concat([]string{gnuTime, "-f", " %M"}, command)...).stderr)
	kilobytes, err := strconv.ParseFloat(words[len(words)-1], 64)
	fixture.Must(b, err)
	b.ReportMetric(kilobytes/1000, name+"-MB")
}

func nothing() {}

// BenchmarkScale grows the layers, the loader's path and the Manifest together. 1 is a usual project.
func BenchmarkScale(b *testing.B) {
	for _, scale := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(scale), func(b *testing.B) {
			s := newSandbox(b)
			fixture.Toolkit(b, s.path("cuda"), "12.4")
			s.write("Project.toml", "")
			var manifest strings.Builder
			for i := range 500 * scale {
				fmt.Fprintf(&manifest, "[[deps.P%d%s]]\ndeps = [\"Artifacts\", \"Libdl\"]\ngit-tree-sha1 = \"%040x\"\nuuid = \"%08x-0000-0000-0000-000000000000\"\nversion = \"1.0.0\"\n\n",
					i, []string{"", "_jll"}[i%2], i, i)
			}
			s.write("Manifest.toml", "manifest_format = \"2.0\"\n"+manifest.String())
			for i := range 5 * scale {
				s.write(fmt.Sprint("site", i, "/Project.toml"), fixture.Listing)
				s.write(fmt.Sprint("site", i, "/LocalPreferences.toml"), fixture.Pin("12.4", true))
				s.env["JULIA_LOAD_PATH"] += ":" + s.path(fmt.Sprint("site", i))
			}
			for i := range 20 * scale {
				s.write(fmt.Sprint("lib", i, "/libother.so"), "")
				s.env["LD_LIBRARY_PATH"] += s.path(fmt.Sprint("lib", i)) + ":"
			}
			s.env["LD_LIBRARY_PATH"] += s.path("cuda/lib64")
			race(b, s, map[string][]string{"check": {"cudapin", "check", "--strict"}}, nothing)
		})
	}
}

// BenchmarkLimits reads files that are just under their limits, in the shapes that are dearest.
func BenchmarkLimits(b *testing.B) {
	fill := func(limit int, first, line string) string {
		text := []byte(first)
		for i := 0; len(text) < limit-400; i++ {
			text = fmt.Appendf(text, line, i)
		}
		return string(text)
	}
	s := newSandbox(b)
	for _, dir := range []string{"keys", "own", "manifest"} {
		s.must("cudapin", "set", "12.4", "--project", dir)
	}
	s.write("own/LocalPreferences.toml", fill(1<<20, fixture.Pin("12.4", false), "k%d=1\n"))
	s.write("manifest/Manifest.toml", fill(16<<20, "", "[[P%d]]\nuuid=\"00000000-0000-0000-0000-000000000000\"\n"))
	keys := fill(1<<20, "[Other]\n", "k%d=1\n")
	race(b, s, map[string][]string{
		"set": {"cudapin", "set", "12.6", "--local", "--project", "keys"}, "unknown-keys": {"cudapin", "check", "--project", "own"},
		"manifest": {"cudapin", "check", "--project", "manifest"},
	}, func() { s.write("keys/LocalPreferences.toml", keys) })
}

func BenchmarkFleet(b *testing.B) {
	s := newSandbox(b)
	fixture.Toolkit(b, s.path("cuda"), "12.6")
	s.must("cudapin", "set", "12.4", "--local")
	report := s.must("cudapin", "check", "--json", "--toolkit", "cuda")
	_, rest, _ := strings.Cut(report, `","ok"`)
	var reports strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&reports, "%d: {\"schema\":1,\"host\":\"gpu%06d\",\"ok\"%s\n", i, i, rest)
	}
	s.write("reports", reports.String())
	race(b, s, map[string][]string{"fleet": {"cudapin", "fleet", "reports"}}, nothing)
}
