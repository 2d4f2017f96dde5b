package main

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
)

// editReport is the JSON of a command that writes preferences.
type editReport struct {
	Schema   int         `json:"schema"`
	DryRun   bool        `json:"dry_run"`
	Files    []site.File `json:"files"`
	Runtime  report.Pin  `json:"runtime"`
	Compiler report.Pin  `json:"compiler"`
}

func (c *call) reportEdit(edit *prefs.Edit, others []site.File) editReport {
	files := []site.File{}
	for _, f := range edit.Files {
		file := site.File{Path: f.Path, State: site.Written, Old: string(f.Old), New: string(f.New)}
		if f.Remove {
			file.State = site.Removed
		}
		files = append(files, file)
	}
	files = append(files, others...)
	for i, f := range files {
		if f.State == site.Written {
			files[i].Target = linkTarget(filepath.Dir(edit.Config.Project), f.Path)
		}
	}
	return editReport{
		Schema:   report.Schema,
		DryRun:   c.given.dryRun,
		Files:    files,
		Runtime:  report.PinOf(edit.Config.Runtime),
		Compiler: report.PinOf(edit.Config.Compiler),
	}
}

// linkTarget returns the real file, if a symbolic link within dir takes a write to path elsewhere, or "".
func linkTarget(dir, path string) string {
	target := safefile.Target(path)
	within, err := filepath.Rel(dir, path)
	if err != nil || target == filepath.Join(safefile.Target(dir), within) {
		return ""
	}
	return target
}

// printEdit reports what set, reset or site did, or would do, and the pin that results.
// others are the files that hold no preferences, such as a site's scripts.
func (c *call) printEdit(edit *prefs.Edit, others []site.File) {
	if c.given.json {
		c.out.json(c.reportEdit(edit, others))
		return
	}
	if changed := c.printFiles(edit, others); changed && c.given.dryRun {
		return // The diff stands alone, for patch.
	}
	c.out.sheet(c.pinRows(edit.Config, true))
	c.noteListed(edit)
}

// printFiles names the files that were written or removed, or in a dry run prints their diffs.
func (c *call) printFiles(edit *prefs.Edit, others []site.File) (changed bool) {
	for _, f := range c.reportEdit(edit, others).Files {
		switch dryRun := c.given.dryRun; {
		case f.State == site.Written && dryRun:
			c.printDiff(f)
			if f.Target != "" {
				c.say(noteLabel, "%s points to %s, so that is the file which would change", c.short(f.Path), c.short(f.Target))
			}
		case f.State == site.Written && f.Target != "":
			c.out.printf("wrote %s, which points to %s\n", c.short(f.Path), c.short(f.Target))
		case f.State == site.Written:
			c.out.printf("wrote %s\n", c.short(f.Path))
		case f.State == site.Removed && dryRun && f.Old != "":
			c.printDiff(f)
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

// printDiff prints what patch can apply in the working directory.
func (c *call) printDiff(f site.File) {
	oldName := wording.ShortPath(c.dir, f.Path)
	newName := oldName
	if f.Old == "" {
		oldName = "/dev/null"
	}
	if f.State == site.Removed {
		newName, f.New = "/dev/null", ""
	}
	for line := range strings.Lines(udiff.Unified(oldName, newName, f.Old, f.New)) {
		// Tabs and line endings are safe to print, and patch needs them, so they are not escaped.
		text := strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		ending := line[len(text):]
		pieces := strings.Split(text, "\t")
		for i, piece := range pieces {
			pieces[i] = c.out.paint(styled{text: piece, colour: diffColours[line[0]]})
		}
		_, _ = io.WriteString(c.out, strings.Join(pieces, "\t")+ending)
	}
}

var diffColours = map[byte]string{'+': green, '-': red, '@': cyan}
