package main

import (
	"io"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/prefs"
)

// editReport is the JSON of a command that writes preferences.
type editReport struct {
	Schema   int         `json:"schema"`
	DryRun   bool        `json:"dry_run"`
	Files    []site.File `json:"files"`
	Runtime  report.Pin  `json:"runtime"`
	Compiler report.Pin  `json:"compiler"`
}

func (c *call) reportEdit(edit *prefs.Edit, scripts []site.File) editReport {
	files := []site.File{}
	for _, f := range edit.Files {
		files = append(files, site.File{Path: f.Path, State: site.Written, Old: string(f.Old), New: string(f.New)})
	}
	return editReport{
		Schema:   report.Schema,
		DryRun:   c.Bool("dry-run"),
		Files:    append(files, scripts...),
		Runtime:  report.PinOf(edit.Config.Runtime),
		Compiler: report.PinOf(edit.Config.Compiler),
	}
}

// printEdit reports what set, reset or site did, or would do, and the pin that results.
func (c *call) printEdit(edit *prefs.Edit, scripts []site.File) error {
	if c.Bool("json") {
		return c.out.json(c.reportEdit(edit, scripts))
	}
	changed := c.printFiles(edit, scripts)
	if changed && c.Bool("dry-run") {
		return nil // The diff stands alone, for patch.
	}
	c.out.table("", c.pinRows(edit.Config, true))
	c.noteListed(edit)
	return nil
}

// printFiles names the files that were written or removed, or in a dry run prints their diffs.
func (c *call) printFiles(edit *prefs.Edit, scripts []site.File) (changed bool) {
	for _, f := range c.reportEdit(edit, scripts).Files {
		switch dryRun := c.Bool("dry-run"); {
		case f.State == site.Written && dryRun:
			c.printDiff(f)
		case f.State == site.Written:
			c.out.printf("wrote %s\n", c.short(f.Path))
		case f.State == site.Removed && dryRun:
			c.out.printf("would remove %s\n", c.short(f.Path))
		case f.State == site.Removed:
			c.out.printf("removed %s\n", c.short(f.Path))
		default:
			continue
		}
		changed = true
	}
	if !changed {
		c.out.printf("nothing to change\n")
	}
	return changed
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
