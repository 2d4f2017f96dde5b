package plan

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/prefs"
)

// harm says how a change has made things worse, or is "".
func harm(before, after *check.Check) string {
	oldPin, newPin := before.Config.Runtime, after.Config.Runtime
	if (oldPin.Local.Value && !newPin.Local.Value) || (before.Results[0].Pin.Local && !after.Results[0].Pin.Local) {
		return "leaves local mode"
	}
	if oldPin.Version.State == prefs.Set && newPin.Version.State != prefs.Set {
		return "loses the version"
	}
	for i, result := range before.Results {
		if how := harmOn(result, after.Results[i]); how != "" && isProtected(before, result) {
			return how
		}
	}
	return ""
}

// isProtected reports whether a change must not make things worse on a node. A type
// may be given up only if it cannot work already, or if no version is pinned yet.
func isProtected(c *check.Check, result *check.Result) bool {
	hasPin := !result.Findings.Has(check.VersionUnpinned) && c.Config.Runtime.Version.State != prefs.Invalid
	return c.Nodes.AllMustPass() || (!result.IsUnfit() && (hasPin || result.Node == c.Nodes.Here))
}

func harmOn(before, after *check.Result) string {
	added := after.Findings.Since(before.Findings)
	// A depot that cannot be written is the lesser evil where the pin cannot work. With a stale cache, Julia at least starts.
	wasBroken := before.Findings.With(check.Fails).Any(func(f check.Finding) bool { return f.Code != check.CacheStale })
	errors := slices.DeleteFunc(added.With(check.Fails), func(f check.Finding) bool { return f.Code == check.CacheReadOnly })
	switch {
	case added.With(check.Fails).Has(check.CacheReadOnly) && !wasBroken:
		return "makes Julia precompile into a depot that cannot be written"
	case len(before.Config.Invalid) > 0:
		return "" // The errors that were waiting behind an invalid file are not new.
	case len(errors) > 0:
		return "causes another error: " + errors[0].Problem
	case after.NeedsCompatDriver() && after.VersionInUse() != before.VersionInUse():
		return "needs the forward-compatible driver"
	}
	return ""
}
