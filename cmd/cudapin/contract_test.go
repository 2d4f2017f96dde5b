//go:build linux && amd64

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// Golden files of the commands, flags, finding codes and JSON fields that users may rely on.

func TestCommandLineContract(t *testing.T) {
	var text strings.Builder
	for _, c := range new(call).commands() {
		for _, f := range flagsOf(c.Flags) {
			flag := f.name
			if f.value != "" {
				flag += "="
			}
			fmt.Fprintf(&text, "%s --%s\n", c.Name, flag)
		}
		if !strings.Contains(helpText(c.Name), "Examples:\n  ") {
			t.Errorf("the help of %s has no example", c.Name)
		}
	}
	for _, rule := range check.Rules {
		fmt.Fprintf(&text, "finding %s %s\n", rule.Code, report.SeverityOf(rule.Usually))
	}
	golden(t, "testdata/contract/commands.txt", text.String())
}

func TestJSONFields(t *testing.T) {
	s := newSandbox(t)
	fixture.Toolkit(t, s.path("cuda"), "12.6")
	fixture.Tree(t, s.root, "sys/usr/lib/libcuda.so.550.54.14 sys/usr/lib/libcuda.so.1->libcuda.so.550.54.14 sys/dev/nvidiactl")
	s.env["CUDA_HOME"] = s.path("cuda")
	fetch := strings.Join(s.fetchable(fixture.Content)[1:], " ")
	s.write("LocalPreferences.toml", fixture.Pin("12.4", false)+"[CUDA]\nlocal = true\n")
	fixture.Write(t, s.path("program"), fixture.Library{Needed: []string{"libcudart.so.12", "libcufile.so.0", "libx.so"}, Runpath: "/cudatoolkit/lib"}.Bytes())
	s.write("users/app/Project.toml", fixture.Listing)
	s.write("users/app/LocalPreferences.toml", fixture.Pin("12.4", false))
	s.write("users/app/Manifest.toml", fixture.Manifest(map[string]string{"CUDA": "5.4.3"}))
	s.write("users/broken/Project.toml", "[")
	var text strings.Builder
	for _, command := range []string{fetch, "set --local --no-compat", "get version", "status --explain --gpu sm_80", "check", "detect --components --verbose",
		"detect --call", "versions --driver 550 --gpu A100", "needs program Project.toml", "link tree --toolkit cuda --dry-run",
		"link tree --toolkit cuda", "env --toolkit cuda", "site site 12.4 --local", "fleet reports", "audit users --driver 470", "reset"} {
		text.WriteString(s.fieldsOf(command))
	}
	text.WriteString(fieldsOfFullReports(t))
	text.WriteString(fieldsOfVerify(t))
	text.WriteString(fieldsOfAudits(t))
	text.WriteString(fieldsOfScan(t))
	text.WriteString(fieldsOfSync(t))
	golden(t, "testdata/contract/json.txt", text.String())
}

// fieldsOfFullReports covers the fields that are empty or absent unless there are packages, GPUs, caches and advice.
func fieldsOfFullReports(t *testing.T) string {
	s := newSandbox(t)
	fixture.Standin(t, s.path("cached"), s.path("home/.julia"))
	fixture.Cache(t, s.path("home/.julia"), "1.12/none")
	fixture.Uses(t, s.path("old"), "1.10.4", map[string]string{"CUDA": "5.4.3", "CUDA_Runtime_jll": "0.14.1"})
	var text strings.Builder
	for _, command := range []string{
		"check --project cached --julia 1.12.5 --driver 580 --gpu A100",
		"check --project old --driver 580 --gpu A100",
		"fix --project old --driver 580 --gpu A100",
		"fix --project old --driver 550 --gpu A100",
	} {
		text.WriteString(s.fieldsOf(command))
	}
	return text.String()
}

// fieldsOf runs a command, and lists the fields of its JSON.
func (s *sandbox) fieldsOf(command string) string {
	o := s.run(strings.Fields("cudapin --json " + command)...)
	if command == "check" {
		s.write("reports", o.stdout+"gpu1: no report\n")
	}
	fields := map[string]bool{}
	describeJSON(fields, strings.Fields(command)[0]+" ", json.RawMessage(strings.TrimSpace(o.stdout)))
	return strings.Join(slices.Sorted(maps.Keys(fields)), "\n") + "\n"
}

// describeJSON records the path and type of every value.
func describeJSON(fields map[string]bool, path string, value json.RawMessage) {
	var object map[string]json.RawMessage
	var array []json.RawMessage
	if json.Unmarshal(value, &object) != nil {
		_ = json.Unmarshal(value, &array)
	}
	for key, member := range object {
		describeJSON(fields, path+"."+key, member)
	}
	for _, element := range array {
		describeJSON(fields, path+"[]", element)
	}
	if len(object)+len(array) == 0 {
		kinds := map[byte]string{'"': "string", 't': "boolean", 'f': "boolean", 'n': "null", '[': "array", '{': "object"}
		fields[path+" "+or(report.Known(kinds[value[0]]), "number")] = true
	}
}
