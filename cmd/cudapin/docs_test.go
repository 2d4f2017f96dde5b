//go:build linux && amd64

package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// generated checks the part of a page that follows its marker.
func generated(t *testing.T, page, text string) {
	t.Helper()
	const marker = "<!-- The rest is generated: go test ./cmd/cudapin -update -->\n"
	head, _, _ := strings.Cut(fixture.Read(t, repository+"/"+page), marker)
	golden(t, page, head+marker+text)
}

func TestFindingsPage(t *testing.T) {
	text := "\n| Code | Severity | When |\n|---|---|---|\n"
	for _, rule := range check.Rules {
		text += fmt.Sprintf("| `%s` | %s | %s |\n", rule.Code, rule.Severity, rule.Doc)
	}
	generated(t, "docs/findings.md", text)
}

// flagHelp returns a flag as the help spells it, and what it does.
func flagHelp(flag fmt.Stringer) (name, usage string) {
	name, usage, _ = strings.Cut(flag.String(), "\t")
	name, _, _ = strings.Cut(name, " [")
	return name, usage
}

func TestCommandsPage(t *testing.T) {
	var text strings.Builder
	common := withCommon()
	for _, c := range commands() {
		about, examples, _ := strings.Cut(c.about, "Examples:\n")
		fmt.Fprintf(&text, "\n## %s\n\n`%s`: %s.\n\n%s```text\n%s\n```\n", c.name, strings.TrimSpace("cudapin "+c.name+" "+c.args), c.summary, about,
			strings.ReplaceAll(examples, "\n  ", "\n")[2:])
		header := "\n| Flag | Meaning |\n|---|---|\n"
		for _, f := range c.flags {
			name, usage := flagHelp(f)
			shared := lookup(common, f.Names()[0])
			if usage == "" || shared != nil && shared.String() == f.String() || c.name != "check" && lookup(checkFlags(), f.Names()[0]) != nil && lookup(c.flags, "strict") != nil {
				continue
			}
			fmt.Fprintf(&text, "%s| `%s` | %s |\n", header, name, strings.NewReplacer("[$", "(`$", "]", "`)", "<", "&lt;").Replace(usage))
			header = ""
		}
	}
	generated(t, "docs/commands.md", text.String())
}

func TestManPage(t *testing.T) {
	roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n.", "\n\\&.").Replace
	prose := func(text string) string {
		about, examples, _ := strings.Cut(text, "Examples:\n")
		return strings.ReplaceAll(roff(about), "\n\n", "\n.PP\n") + ".EX\n" + roff(examples) + "\n.EE\n"
	}
	text := ".\\\" Generated: go test ./cmd/cudapin -update\n.TH CUDAPIN 1\n.SH NAME\ncudapin \\- " + summary +
		"\n.SH SYNOPSIS\n.B cudapin\n[COMMAND] [ARGUMENTS] [FLAGS]\n.SH DESCRIPTION\n" + prose(about) + ".SH COMMANDS\n"
	for _, c := range commands() {
		text += fmt.Sprintf(".SS %s\n%s.\n.PP\n%s", roff(strings.TrimSpace(c.name+" "+c.args)), roff(strings.ToUpper(c.summary[:1])+c.summary[1:]), prose(c.about))
		for _, f := range c.flags {
			if name, usage := flagHelp(f); usage != "" {
				text += fmt.Sprintf(".TP\n.B %s\n%s\n", roff(name), roff(usage))
			}
		}
	}
	text += ".SH FINDINGS\n"
	for _, rule := range check.Rules {
		text += fmt.Sprintf(".TP\n.BR %s \" (%s)\"\n%s\n", roff(rule.Code), rule.Severity, roff(strings.ReplaceAll(rule.Doc, "`", "")))
	}
	golden(t, "docs/cudapin.1", text)
}

func TestReadme(t *testing.T) {
	golden(t, "testdata/demo/cuda/lib64/libcudart.so.12.6", string(fixture.Cudart("real", "12.6")))
	s := newSandbox(t)
	s.dir = s.path("src/cudapin")
	fixture.Must(t, os.CopyFS(s.dir+"/testdata/demo", os.DirFS(repository+"/testdata/demo")))
	s.console("README.md", "sh", "-c")
}

// console runs a page's console blocks in one shell. A command must print what
// the page shows, if it shows anything, where "..." stands for any text. It must
// succeed, unless the next one asks for its status.
func (s *sandbox) console(page string, shell ...string) {
	s.Helper()
	var commands, outputs []string
	for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(fixture.Read(s, repository+"/"+page), -1) {
		for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, output, _ := strings.Cut(step, "\n")
			commands, outputs = append(commands, command), append(outputs, strings.TrimSpace(output))
		}
	}
	script := "exec 2>&1; last() { return $status; }; status=0\n"
	inSandbox := strings.NewReplacer("go run ./cmd/cudapin", "cudapin", " /app", " "+s.root+"/app", "=/app", "="+s.root+"/app")
	for _, command := range commands {
		script += "last; " + inSandbox.Replace(command) + "\nstatus=$?; echo \"<$status>\"\n"
	}
	o := s.run(append(shell, script)...)
	results := regexp.MustCompile(`(?s)(.*?)<(\d+)>\n`).FindAllStringSubmatch(strings.ReplaceAll(o.stdout, s.root, ""), -1)
	if len(results) != len(commands) || len(commands) == 0 {
		s.Fatalf("%d results of %d commands:\n%s%s", len(results), len(commands), o.stdout, o.stderr)
	}
	for i, result := range results {
		want := regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(outputs[i]), `\.\.\.`, ".*") + "$")
		asked := i+1 < len(commands) && commands[i+1] == "echo $?"
		if outputs[i] != "" && !want.MatchString(strings.TrimSpace(result[1])) || result[2] != "0" && !asked {
			s.Errorf("%s: %s gave status %s and:\n%s", page, commands[i], result[2], result[1])
		}
	}
}
