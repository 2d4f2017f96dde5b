package plan

import (
	"errors"
	"path/filepath"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/prefs"
)

// comesFirst reports whether the user must change what Julia reads. Until then any pin would be a guess.
func comesFirst(c *check.Check, f check.Finding) bool {
	switch f.Code {
	case check.FileInvalid:
		return f.Fix.Edit == nil
	case check.PrefsIgnored:
		return f.Fix.In != "" || f.Fix.Run != "" || c.Facts.SiteIgnored != ""
	case check.ProjectMissing:
		return f.Subject == filepath.Dir(c.Config.Project) // A fix must not make a new project at a mistyped path.
	case check.LoadPathDefaults:
		return f.Subject == check.TheProject
	}
	return f.Code == check.ProjectMissed
}

// overriddenError says that a stronger layer than the project has a version.
type overriddenError struct{ by prefs.Origin }

func (e overriddenError) Error() string {
	return "no pin of this project can fix this, since " + e.by.String() + " overrides it; change that one, or put the project first in JULIA_LOAD_PATH"
}

// obstacle says why the edit that is wanted is not the plan's to make, or is "". The edit may be nil if
// drafting it gave an error. isRefusal makes fix fail: other projects would change, or a file must be corrected first.
func obstacle(c *check.Check, edit *prefs.Change, draftErr error) (reason string, isRefusal bool) {
	facts, config := c.Facts, c.Config
	switch first := c.Results[0]; {
	case edit == nil && draftErr == nil:
		return "", false
	case first.UsesNoCUDA():
		return "the project uses no CUDA, so it gets no pin; add CUDA.jl first", false
	case config.ProjectFrom == prefs.FromDefault && !facts.Options.NoSearch && !facts.DependsOnCUDA:
		return "there is no project here, and a pin in Julia's default environment would change every project; " +
			"run cudapin in a project's directory, or name one with --project", true
	case facts.IsSite:
		return filepath.Dir(config.Project) + " is a site, which fix does not edit; its admin changes it with cudapin site", false
	case errors.As(draftErr, new(overriddenError)):
		return draftErr.Error(), false
	case draftErr != nil:
		return "no pin can be written until this is corrected: " + draftErr.Error(), true
	}

	tried, err := facts.Try(config, *edit)
	if err != nil {
		return obstacle(c, nil, err)
	}
	for _, file := range tried.Files {
		if target := facts.SharedLinks[file.Path]; target != "" {
			return file.Path + " is a link to " + target + ", which other projects may use, so fix does not edit it; " +
				"replace the link with a copy, or change it for all of them with cudapin set", true
		}
	}
	return "", false
}
