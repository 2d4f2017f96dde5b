//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// BenchmarkScan reads the answers of a Slurm whose nodes are of 200 kinds, and in two partitions each.
func BenchmarkScan(b *testing.B) {
	s := newSandbox(b)
	models := []string{"v100", "a100", "nvidia_h100_80gb_hbm3", "l40s", "rtx6000"}
	commands := map[string][]string{}
	for _, count := range []int{1_000, 10_000} {
		var sinfo, scontrol strings.Builder
		for i := range count {
			gres, features := fmt.Sprintf("gpu:%s:4(S:0-1)", models[i%len(models)]), fmt.Sprint("nvlink,ib,rack", i/len(models)%40)
			for _, partition := range []string{"gpu", "long"} {
				fmt.Fprintf(&sinfo, "n%d|%s|up|idle|%s|%s\n", i, partition, gres, features)
			}
			// A real line is about 800 bytes long.
			fmt.Fprintf(&scontrol, "NodeName=n%d Arch=x86_64 AvailableFeatures=%s Gres=%s %s\n", i, features, gres, strings.Repeat("CPULoad=0 ", 70))
		}
		s.write(fmt.Sprint("sinfo-", count), sinfo.String())
		s.write(fmt.Sprint("scontrol-", count), scontrol.String())
		commands[fmt.Sprint(count)] = []string{"env", fmt.Sprint("COUNT=", count), "cudapin", "nodes", "scan"}
	}
	for _, program := range []string{"sinfo", "scontrol"} {
		s.write("sys/usr/bin/"+program, "#!/bin/sh\nexec cat "+program+"-$COUNT\n")
	}
	s.want(s.run(commands["10000"]...), 0, "h100", "skipped n[")
	ms := race(b, s, commands, nothing)
	b.ReportMetric(ms["10000"]/ms["1000"], "ratio")
}

// BenchmarkManyWriters starts 100 of nodes add at once, on one file.
func BenchmarkManyWriters(b *testing.B) {
	s := newSandbox(b)
	const script = `i=0; while [ $i -lt 100 ]; do i=$((i+1)); cudapin nodes add n$i --gpu A100 & done; wait
		test "$(cudapin nodes | sed -n '$=')" = 101`
	race(b, s, map[string][]string{"add": {"sh", "-c", script}}, func() { fixture.Must(b, os.RemoveAll(s.path("home"))) })
}
