//go:build linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/audit"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// writeAuditTypes writes a file with a number of node types, and returns its path.
func (s *sandbox) writeAuditTypes(count int) string {
	var text strings.Builder
	kinds := [][2]string{{"550", "A100"}, {"535", "V100"}, {"580", "H100"}, {"570", "L40S"}}
	for i := range count {
		kind := kinds[i%len(kinds)]
		fmt.Fprintf(&text, "[nodes.%s-%d]\ndriver = %s\ngpus = %q\n", kind[1], i, kind[0], kind[1])
	}
	name := fmt.Sprint("nodes-", count, ".toml")
	s.write(name, text.String())
	return s.path(name)
}

func TestAuditForOwner(t *testing.T) {
	s := newSandbox(t)
	s.env["CUDAPIN_NODES"] = s.writeAuditTypes(3)
	me := strconv.Itoa(os.Getuid())
	for i := range 8 {
		fixture.Uses(t, s.path(fmt.Sprint("users/my model ", i)), "1.10.4", map[string]string{"CUDA": "5.11.3"})
	}
	s.must("cudapin", "set", "12.9", "--project", "users/my model 0")
	s.must("cudapin", "set", "11.8", "--project", "users/my model 7")
	s.must("cudapin", "set", "13.0", "--project", "users/my model 6")
	s.write("users/secret/Project.toml", "[")

	o := s.want(s.run("cudapin", "audit", "users", "--owner", me), 1, "attention: 7 of 8",
		"8.\n\n"+s.path("users/my model 7")+"\n  status: failed (CUDA.jl 5.11.3)\n",
		s.path("users/my model 6/LocalPreferences.toml"), "status: failed on A100-0 and V100-1", "H100-2 and V100-1")
	for _, unwanted := range []string{"model 0", "secret", "--json"} {
		if strings.Contains(o.stdout, unwanted) {
			t.Errorf("the letter has %q:\n%s", unwanted, o.stdout)
		}
	}
	// The commands work in any directory.
	for line := range strings.Lines(o.stdout) {
		if command, isFix := strings.CutPrefix(line, "  fix: "); isFix {
			s.must("sh", "-c", "cd / && "+command)
		}
	}
	s.want(s.run("cudapin", "audit", "users", "--owner", me), 0, "attention: 0 of 8")

	other := strconv.Itoa(os.Getuid() + 1)
	s.want(s.run("cudapin", "audit", "users", "--owner", other), 0, "No Julia project of "+other)
	s.want(s.run("cudapin", "audit", "users", "--owner", other, "--json"), 0, `"projects":[]`)
	for _, unknown := range []string{"no-such-user", "-1"} {
		s.want(s.run("cudapin", "audit", "users", "--owner="+unknown), 2, "no user is called")
	}
}

func TestAuditKeepsOneOwner(t *testing.T) {
	needRoot(t)
	s := newSandbox(t)
	for _, name := range []string{"mine", "theirs"} {
		fixture.Uses(t, s.path("users/"+name), "1.10.4", map[string]string{"CUDA": "5.11.3"})
	}
	fixture.Must(t, os.Chown(s.path("users/theirs/Project.toml"), otherUser, otherUser))
	s.want(s.run("cudapin", "audit", "users", "--owner", "root"), 0, "1 of 1", "users/mine\n", "Not checked: the driver")
	s.want(s.run("cudapin", "audit", "users", "--owner", strconv.Itoa(otherUser)), 0, "1 of 1", "users/theirs\n")
}

func TestAuditOfManyTypesFitsAScreen(t *testing.T) {
	s := newSandbox(t)
	s.env["CUDAPIN_NODES"] = s.writeAuditTypes(12)
	for i, release := range []string{"4.0.1", "4.4.0", "5.0.0", "5.2.0", "5.3.0", "5.4.3", "5.5.0", "5.7.0", "5.8.0", "5.9.0", "5.11.3", "6.1.0"} {
		fixture.Uses(t, s.path(fmt.Sprint("users/", i)), "1.10.4", map[string]string{"CUDA": release})
	}
	o := s.want(s.run("cudapin", "audit", "users", "--versions"), 0, "summed over 12 types", "  best\n", "the other versions")
	if lines := strings.Count(o.stdout, "\n"); lines > 24 {
		t.Errorf("%d lines:\n%s", lines, o.stdout)
	}
}

func TestTablesOfTypesFitEightyColumns(t *testing.T) {
	s := newSandbox(t)
	s.env["NO_COLOR"], s.env["CUDAPIN_NODES"] = "1", s.writeAuditTypes(6)
	s.must("cudapin", "nodes", "add", "grace-hopper", "--gpu", "NVIDIA GH200 480GB", "--driver", "580.65.06", "--offline")
	fixture.Uses(t, s.path("users/a"), "1.10.4", map[string]string{"CUDA": "5.11.3"})
	wantFit(t, s.onTerminalOf(80, "cudapin", "nodes"), 80)
	_, afterCounter, _ := strings.Cut(s.onTerminalOf(80, "cudapin", "audit", "users", "--versions"), "\x1b[K")
	wantFit(t, afterCounter, 80)
}

func TestAuditOfVersionsAgreesWithRealSites(t *testing.T) {
	s := newSandbox(t)
	s.env["CUDAPIN_NODES"] = s.writeAuditTypes(3)
	for name, release := range map[string]string{"three": "3.12.0", "four": "4.4.0", "five": "5.4.3", "new": "6.1.0", "own": "5.9.0", "half": "5.9.0"} {
		fixture.Uses(t, s.path("users/"+name), "1.10.4", map[string]string{"CUDA": release})
	}
	s.must("cudapin", "set", "12.4", "--project", "users/own")
	s.must("cudapin", "set", "12.4", "--only", "runtime", "--project", "users/half")
	s.write("users/unresolved/Project.toml", "[deps]\nCUDA = \"052768ef-5323-5732-b1bb-66c8b64840ba\"\n[compat]\nCUDA = \"4, 5\"\n")

	var tried audit.Versions
	fixture.Must(t, json.Unmarshal([]byte(s.must("cudapin", "audit", "users", "--versions", "--json")), &tried))
	if len(tried.Rows) < 20 {
		t.Fatalf("only these were tried: %v", tried.Rows)
	}
	type answer struct {
		Projects []struct {
			Breaks bool
			Nodes  []struct {
				Name string
				OK   bool
			}
		}
	}
	audit := func(flags ...string) (a answer) {
		fixture.Must(t, json.Unmarshal([]byte(s.run(append([]string{"cudapin", "audit", "users", "--json"}, flags...)...).stdout), &a))
		return a
	}
	today := audit()
	for _, row := range tried.Rows {
		s.must("cudapin", "site", "site", row.Version)
		works, broken, breaks := map[string]int{}, map[int]bool{}, 0
		for i, project := range audit("--site", "site").Projects {
			if project.Breaks {
				breaks++
			}
			for j, node := range project.Nodes {
				if node.OK {
					works[node.Name]++
				} else if today.Projects[i].Nodes[j].OK {
					broken[i] = true
				}
			}
		}
		if !maps.Equal(works, row.Works) || len(broken) != row.Breaks || breaks != row.Breaks {
			t.Errorf("the trial gave %+v, and the site %v with %d broken, of which it counts %d", row, works, len(broken), breaks)
		}
	}
}

// fieldsOfAudits covers the fields that are absent unless there are node types, plans, a site to fix or versions to try.
func fieldsOfAudits(t *testing.T) string {
	s := newSandbox(t)
	fixture.Uses(t, s.path("users/four"), "1.10.4", map[string]string{"CUDA": "4.4.0"})
	fixture.Uses(t, s.path("users/old"), "1.10.4", map[string]string{"CUDA": "5.4.3"})
	fixture.Uses(t, s.path("pinned"), "1.10.4", map[string]string{"CUDA": "5.11.3"})
	s.must("cudapin", "set", "12.4", "--project", "pinned")
	s.must("cudapin", "site", "site", "11.8", "--local")
	s.env["CUDAPIN_DRIVER"], s.env["CUDAPIN_GPU"] = "550", "V100"
	text := s.fieldsOf("audit pinned --driver 580 --gpu B200")

	s.env["CUDAPIN_DRIVER"], s.env["CUDAPIN_GPU"] = "", ""
	s.env["CUDAPIN_NODES"] = s.writeAuditTypes(3)
	return text + s.fieldsOf("audit users --site site") + s.fieldsOf("audit users --versions")
}
