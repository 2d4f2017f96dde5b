package main

import (
	"cmp"
	"fmt"

	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// How set and fix say what they have written.

// inWords says what a change did, given the pin that came of it.
func inWords(change prefs.Change, after *prefs.Config) string {
	pin, whose := after.Runtime, ""
	if change.Only == prefs.Compiler {
		pin, whose = after.Compiler, " for the compiler"
	}
	if pin.Local.Value {
		whose += " for local mode"
	}
	turnsLocal := change.Legacy || (change.Local != nil && *change.Local)

	var clauses []string
	switch {
	case change.Version != nil:
		clauses = append(clauses, "pinned CUDA "+change.Version.String()+whose)
	case change.NoVersion:
		clauses = append(clauses, "pinned no version"+whose)
	case turnsLocal && pin.Version.State == prefs.Set:
		clauses = append(clauses, "pinned CUDA "+pin.Version.Value.String()+whose)
	case change.Local != nil || change.Legacy:
		clauses = append(clauses, fmt.Sprintf(`set local = "%t"`, turnsLocal))
	}
	if change.Compat != nil {
		clauses = append(clauses, fmt.Sprintf(`set compat = "%t"`, *change.Compat))
	}
	if change.Reactant != nil {
		clauses = append(clauses, "pinned CUDA "+change.Reactant.String()+" for Reactant")
	}
	if change.DropKeys != nil {
		clauses = append(clauses, "removed "+wording.List(change.DropKeys))
	}
	if change.Tests {
		clauses = append(clauses, "listed the JLLs for the tests")
	}
	return wording.List(clauses)
}

// filesOf names the files of an edit. A project file that only gained its listing is left to [call.printListed].
func (c *call) filesOf(edit *prefs.Edit) string {
	var names []string
	for _, f := range c.reportEdit(edit, nil).Files {
		switch {
		case f.Target != "":
			names = append(names, c.short(f.Path)+" (a link to "+c.short(f.Target)+")")
		case f.State == site.Written && (f.Path != edit.Config.Project || edit.Listed == nil):
			names = append(names, c.short(f.Path))
		}
	}
	return cmp.Or(wording.List(names), c.short(edit.Config.Project))
}

// printWritten says in a sentence what was written where, and why unless that is "".
func (c *call) printWritten(what string, edit *prefs.Edit, why string) {
	where := " in " + c.filesOf(edit)
	isDefault := edit.Config.ProjectFrom == prefs.FromDefault
	if isDefault {
		where, why = " in Julia's default environment", wording.Join(", and ", "no project is active", why)
	}
	c.out.paragraph(plain(wording.Sentence(wording.Join(", since ", what+where, why))))
	if isDefault {
		c.out.paragraph(plain("Every project inherits " + c.filesOf(edit) + "."))
	}
}

// printListed says why the project file has changed too, at a project's first pin.
func (c *call) printListed(edit *prefs.Edit) {
	if config := edit.Config; edit.Listed != nil && config.ProjectFrom != prefs.FromDefault {
		text := "Keep the new [extras] in " + c.short(config.Project)
		if config.ProjectFrom == prefs.FromSearch {
			text += ", and start Julia with --project"
		}
		c.out.paragraph(plain(text + "."))
	}
}
