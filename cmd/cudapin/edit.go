package main

import (
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// printEdit reports what set, reset or site did, or would do, and the pin that results.
func (c *call) printEdit(edit *prefs.Edit, scripts []site.File) error {
	files := []site.File{}
	for _, f := range edit.Files {
		files = append(files, site.File{Path: f.Path, State: site.Written, Old: string(f.Old), New: string(f.New)})
	}
	files = append(files, scripts...)
	config, dryRun := edit.Config, c.Bool("dry-run")
	if c.Bool("json") {
		return c.out.json(struct {
			Schema   int         `json:"schema"`
			DryRun   bool        `json:"dry_run"`
			Files    []site.File `json:"files"`
			Runtime  report.Pin  `json:"runtime"`
			Compiler report.Pin  `json:"compiler"`
		}{report.Schema, dryRun, files, report.PinOf(config.Runtime), report.PinOf(config.Compiler)})
	}
	files = slices.DeleteFunc(files, func(f site.File) bool { return f.State != site.Written })
	for _, f := range files {
		if dryRun {
			c.printDiff(f)
		} else {
			c.out.printf("wrote %s\n", c.short(f.Path))
		}
	}
	switch {
	case len(files) == 0:
		c.out.printf("nothing to change\n")
	case dryRun:
		return nil // the diff alone, for patch
	}
	c.out.table("", c.pinRows(config))
	if len(edit.Listed) > 0 {
		c.say(noteLabel, "listed %s under [extras] in %s. Keep that: Julia ignores the preferences of a package whose UUID is not listed, and it installs nothing",
			wording.List(edit.Listed), c.short(config.Project))
	}
	return nil
}

func (c *call) printDiff(f site.File) {
	old := c.short(f.Path)
	if f.Old == "" {
		old = "/dev/null"
	}
	for line := range strings.Lines(udiff.Unified(old, c.short(f.Path), f.Old, f.New)) {
		// Tabs and line endings are safe to print, and patch needs them.
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		colour := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
		for i, piece := range strings.Split(text, "\t") {
			c.out.printf(strings.Repeat("\t", min(i, 1))+"%s", styled{piece, colour})
		}
		_, _ = io.WriteString(c.out, line[len(text):])
	}
}

// noteProject says what it takes for Julia to see the project that was written.
func (c *call) noteProject(config *prefs.Config) {
	switch {
	case !config.OnLoadPath():
		c.say(warningLabel, "JULIA_LOAD_PATH leaves out %s, so Julia will not see it; an empty entry brings the defaults back", c.short(config.Project))
	case config.ProjectFrom == "search":
		c.say(noteLabel, "%s", searchedNote)
	case config.ProjectFrom == "default":
		c.say(noteLabel, "no project is active, so this is Julia's default environment, which every project inherits from")
	}
}
