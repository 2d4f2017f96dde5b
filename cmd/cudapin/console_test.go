//go:build linux && amd64

package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// readPage returns a page of the manual, or with "PAGE#Heading" one of its sections.
func readPage(t fixture.T, page string) string {
	file, heading, isSection := strings.Cut(page, "#")
	text := fixture.Read(t, repository+"/"+file)
	if isSection {
		_, text, _ = strings.Cut(text, "\n## "+heading+"\n")
		text, _, _ = strings.Cut(text, "\n## ")
	}
	return text
}

// codeBlocks returns a page's fenced blocks in one language.
func codeBlocks(t fixture.T, page, language string) []string {
	var blocks []string
	fenced := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	for _, match := range fenced.FindAllStringSubmatch(readPage(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	if blocks == nil {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

// consoleStep is a command of a console block, with the output that the page shows for it.
type consoleStep struct{ command, output string }

func consoleSteps(t fixture.T, page string) []consoleStep {
	var steps []consoleStep
	for _, block := range codeBlocks(t, page, "console") {
		for _, text := range strings.Split("\n"+block, "\n$ ")[1:] {
			command, output, _ := strings.Cut(strings.ReplaceAll(text, "&&\n", "&& "), "\n")
			steps = append(steps, consoleStep{command: command, output: strings.TrimSpace(output)})
		}
	}
	return steps
}

// shows reports whether the page shows this output or none. "..." stands for any text, and a line of it for any lines.
func (step consoleStep) shows(output string) bool {
	wildcards := strings.NewReplacer("\n"+`\.\.\.`, ".*", `\.\.\.`+"\n", ".*", `\.\.\.`, ".*")
	pattern := wildcards.Replace(regexp.QuoteMeta(step.output))
	return step.output == "" || regexp.MustCompile("(?s)^"+pattern+"$").MatchString(strings.TrimSpace(output))
}

// rooted moves the absolute paths of a page's commands and files into the sandbox.
func (s *sandbox) rooted(text string) string {
	return regexp.MustCompile(`([ =":])(/app|/home|/opt/depot)`).ReplaceAllString(text, "${1}"+s.root+"${2}")
}

// console runs a page's console blocks in one shell. A command must print what
// the page shows. It must succeed, unless the next one asks for its status.
// The scripts before and after run in the same shell, and must succeed too.
func (s *sandbox) console(page, before, after string, shell ...string) {
	s.Helper()
	steps := slices.Concat([]consoleStep{{command: cmp.Or(before, "true")}}, consoleSteps(s, page), []consoleStep{{command: cmp.Or(after, "true")}})

	// Each command's output ends with <STATUS>. "last" gives $? back to the next command.
	script := "exec 2>&1; last() { return $status; }; status=0\n"
	for _, step := range steps {
		command := strings.ReplaceAll(s.rooted(step.command), "testdata/demo", s.path("testdata/demo"))
		script += "last; " + command + "\nstatus=$?; echo \"<$status>\"\n"
	}
	o := s.run(append(shell, script)...)
	results := regexp.MustCompile(`(?s)(.*?)<(\d+)>\n`).FindAllStringSubmatch(strings.ReplaceAll(o.stdout, s.root, ""), -1)
	if len(results) != len(steps) {
		s.Fatalf("%d results of %d commands:\n%s%s", len(results), len(steps), o.stdout, o.stderr)
	}

	for i, step := range steps {
		output, status := results[i][1], results[i][2]
		mayFail := i+1 < len(steps) && steps[i+1].command == "echo $?"
		if !step.shows(output) || (status != "0" && !mayFail) {
			s.Errorf("%s: %s gave status %s and:\n%s", page, step.command, status, output)
		}
	}
}
