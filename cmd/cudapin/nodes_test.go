//go:build linux && amd64

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestNodesAddedAtOnce(t *testing.T) {
	s := newSandbox(t)
	const before = "# The cluster's nodes.\n[nodes.old]\ndriver = 470  # never upgraded\n"
	s.write("nodes.toml", before)
	var commands []*exec.Cmd
	for i := range 8 {
		cmd := s.command("cudapin", "nodes", "add", fmt.Sprint("n", i), "--driver", fmt.Sprint(550+i), "--gpu", "A100", "--file", "nodes.toml")
		fixture.Must(t, cmd.Start())
		commands = append(commands, cmd)
	}
	for _, cmd := range commands {
		fixture.Must(t, cmd.Wait())
	}

	s.env["CUDAPIN_NODES"] = "nodes.toml"
	listed := query([]byte(s.must("cudapin", "nodes", "--json")), []string{"nodes", "*", "driver"})
	if text := fixture.Read(t, s.path("nodes.toml")); listed != "550,551,552,553,554,555,556,557,470" || !strings.HasPrefix(text, before) {
		t.Errorf("the drivers are %s in:\n%s", listed, text)
	}
}

func TestNodesAddRecordsThisNode(t *testing.T) {
	s := newSandbox(t)
	s.installGPU(gpuNode{name: "Tesla V100-SXM2-32GB", capability: "7.0"})
	s.env["CUDAPIN_DRIVER"], s.env["CUDAPIN_GPU"] = "580", "H100"
	s.must("cudapin", "nodes", "add", "v100", "--offline")
	s.must("cudapin", "nodes", "add", "other", "--gpu", "A100")
	s.must("cudapin", "nodes", "add", "mixed", "--gpu", "T4", "--driver", "535")
	s.want(s.run("cudapin", "nodes", "add", "mixed"), 0, "T4, Tesla V100-SXM2-32GB", "550.54.14 replaces 535")
	s.must("cudapin", "nodes", "remove", "mixed")
	s.env["CUDA_VISIBLE_DEVICES"] = ""
	s.want(s.run("cudapin", "nodes", "add", "v100"), 1, `CUDA_VISIBLE_DEVICES="" hides every GPU`)

	const want = `[nodes.v100]
driver = "550.54.14"
gpus = ["Tesla V100-SXM2-32GB"]
platform = "x86_64-linux-gnu"
offline = true

[nodes.other]
gpus = ["A100"]
`
	if got := fixture.Read(t, s.path("home/.config/cudapin/nodes.toml")); got != want {
		t.Errorf("the file holds:\n%s", got)
	}
}

func fieldsOfScan(t *testing.T) string {
	s := newSandbox(t)
	s.write("sys/usr/bin/sinfo", "#!/bin/sh\necho 'a|gpu|up|idle|gpu:v100:1|'; echo 'b|gpu|up|idle|gpu:1|'\n")
	s.write("sys/usr/bin/scontrol", "#!/bin/sh\necho NodeName=a Arch=x86_64\n")
	return s.fieldsOf("nodes scan")
}
