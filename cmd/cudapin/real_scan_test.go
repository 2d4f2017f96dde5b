//go:build realworld && linux && amd64

package main

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// slurmNode has one GPU, of the GRES type given, and smi is what its nvidia-smi prints.
type slurmNode struct{ name, partition, gresType, features, smi string }

var scannedNodes = []slurmNode{
	{name: "v1", partition: "mixed", gresType: "v100", smi: "535.104.05, Tesla V100-SXM2-32GB"},
	{name: "h1", partition: "mixed", features: "nvlink,h100", smi: "580.65.06, NVIDIA H100 80GB HBM3"},
	{name: "a1", partition: "mig", gresType: "a100_3g.20gb", smi: "550.54.14, NVIDIA A100-SXM4-40GB"},
	{name: "a2", partition: "new", gresType: "a100", smi: "580.65.06, NVIDIA A100-SXM4-80GB"},
	{name: "u1", partition: "viz", features: "m4", smi: "570.26, NVIDIA L40S"},
	{name: "m1", partition: "amd", gresType: "mi210"},
	{name: "d1", partition: "repair", gresType: "v100", features: "rack2"},
}

// onCluster runs a script on the login node of a real Slurm with a slurmd for each of scannedNodes, of which d1 is drained.
// In the script, jobs_started counts the jobs so far.
func (s *sandbox) onCluster(script string) outcome {
	conf, gres := "SelectType=select/cons_tres\nGresTypes=gpu\n", ""
	partitions := map[string][]string{}
	for i, n := range scannedNodes {
		conf += fmt.Sprintf("NodeName=%s NodeAddr=127.0.0.1 Port=%d Gres=%s Features=%s\n",
			n.name, 7001+i, strings.Replace("gpu:"+n.gresType+":1", "::", ":", 1), cmp.Or(n.features, "ib"))
		gres += strings.Replace(fmt.Sprintf("NodeName=%s Name=gpu Type=%s File=/dev/zero\n", n.name, n.gresType), "Type= ", "", 1)
		partitions[n.partition] = append(partitions[n.partition], n.name)
		s.write("slurm/smi/"+n.name, n.smi+"\n")
	}
	for name, list := range partitions {
		conf += fmt.Sprintf("PartitionName=%s Nodes=%s\n", name, strings.Join(list, ","))
	}
	s.write("slurm/more.conf", conf)
	s.write("slurm/gres.conf", gres)
	s.write("sys/usr/bin/nvidia-smi", "#!/bin/sh\ntest -n \"$SLURMD_NODENAME\" && exec cat "+s.path("slurm/smi")+"/$SLURMD_NODENAME\n")
	const prelude = `set -e
		scontrol update NodeName=d1 State=drain Reason='Gres=gpu:k80:1 fan'
		jobs_started() { squeue --noheader --states=all | wc -l; }
		`
	return s.run(append(s.withSlurm(), prelude+script)...)
}

// wantInFile compares the values at some paths in a file of the sandbox's working directory.
func (s *sandbox) wantInFile(file string, want map[string]string) {
	s.Helper()
	text := fixture.Read(s, s.dir+"/"+file)
	for path, value := range want {
		if got := query([]byte(text), strings.Split(path, ".")); got != value {
			s.Errorf("%s in %s is %s, want %s:\n%s", path, file, got, value, text)
		}
	}
}

func TestRealScan(t *testing.T) {
	t.Parallel()
	s := realSandbox(t, "")
	s.want(s.onCluster(`
		SINFO_PARTITION=amd cudapin nodes scan --json >scan.json
		echo "scan: $(jobs_started) jobs"
		salloc --partition=amd cudapin nodes scan --probe --json >probe.json
		echo "probe: $(jobs_started) jobs"`),
		0, "scan: 0 jobs", "probe: 6 jobs", "the driver of d1 was not seen: no job was sent")
	s.wantInFile("scan.json", map[string]string{
		"nodes.*.name": "a100,h100,v100", "nodes.*.driver": "null,null,null", "skipped.*.nodes.*": "u1",
		"nodes.*.partitions.*": "mig,new,mixed,mixed,repair", "nodes.0.platform": "x86_64-linux-gnu",
	})
	s.wantInFile("probe.json", map[string]string{
		"nodes.*.name": "a100,a100-580,h100,l40s,v100", "nodes.*.driver": "550.54.14,580.65.06,580.65.06,570.26,535.104.05",
		"nodes.*.partitions.*": "mig,new,mixed,viz,mixed,repair", "nodes.4.gpus.*": "Tesla V100-SXM2-32GB", "skipped": "[]",
	})
}

func TestRealScanLeavesNoJobInTheQueue(t *testing.T) {
	t.Parallel()
	s := realSandbox(t, "")
	s.want(s.onCluster(`
		sbatch --partition=mixed --nodelist=v1 --output=/dev/null --wrap 'sleep 300'
		until squeue --noheader --states=running | grep -q .; do sleep 0.1; done
		pending() { squeue --noheader --states=pending | wc -l; }

		cudapin nodes scan --probe &
		until squeue --noheader --states=pending --format=%n | grep -q v1; do sleep 0.1; done
		kill $!
		wait $! || echo "interrupted: status $?, $(pending) pending"
		test ! -e home/.config/cudapin/nodes.toml

		cudapin nodes scan --probe --timeout 10s --json >probe.json
		echo "timed out: $(pending) pending"`),
		0, "interrupted: status 130, 0 pending", "timed out: 0 pending", "v1 was not seen: the job did not start within 10s")
	s.wantInFile("probe.json", map[string]string{"nodes.4.name": "v100", "nodes.4.driver": "null", "nodes.2.driver": "580.65.06"})
}

func TestRealScanInSync(t *testing.T) {
	t.Parallel()
	s := realSandbox(t, "1.12")
	s.enterModel("home/model", "home/.julia")
	s.want(s.onCluster(s.servePackages()+`
		cudapin sync --dry-run --json >dry.json || true
		cudapin sync --dry-run --json --gpu T4 >declared.json || true
		SLURM_CONF=/dev/null cudapin sync --dry-run --json >broken.json || true
		test ! -e ~/.config/cudapin/nodes.toml
		test ! -e LocalPreferences.toml

		cudapin sync --json >first.json
		echo "pinned $(cudapin get version) with $(jobs_started) jobs"
		cudapin nodes scan --probe
		cudapin sync --json >second.json`),
		0, "not learnt from Slurm: sinfo failed", "pinned 12.9 with 0 jobs")
	s.wantInFile("dry.json", map[string]string{"steps.0.state": "planned", "nodes.*.name": "a100,h100,v100"})
	s.wantInFile("declared.json", map[string]string{"steps.0.state": "skipped"})
	s.wantInFile("broken.json", map[string]string{"steps.0.state": "skipped", "steps.3.state": "planned"})
	s.wantInFile("first.json", map[string]string{"steps.0.state": "done", "nodes.*.name": "a100,h100,v100", "verdict": "unknown"})
	s.wantInFile("second.json", map[string]string{"steps.0.state": "skipped", "verdict": "works"})
}

// Only the static build asks nvidia-smi, which without persistence mode takes longer than a check waits.
func TestRealNodesAddWaitsForASlowDriver(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.installGPU(gpuNode{smi: "sleep 6; echo 7.0, Tesla V100-SXM2-32GB, GPU-0a"})
	s.env["LD_LIBRARY_PATH"] = s.path("sys/usr/lib")
	static := s.inNamespace(build(t, s.path("static"), "nodlopen"))
	s.want(s.run(append(static, "nodes", "add", "v100")...), 0, "550.54.14", "Tesla V100")
}
