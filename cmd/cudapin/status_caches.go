package main

import (
	"cmp"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
)

// cacheRow shows the precompile cache that matters most: the first stale one,
// else the first that was not checked, else the first that Julia will reuse.
func (c *call) cacheRow(caches []check.Cache) []styled {
	const label = "cache"
	for _, state := range []report.CacheState{report.CacheStale, report.CacheUnknown, report.CacheCurrent} {
		i := slices.IndexFunc(caches, func(cache check.Cache) bool { return cache.State == state })
		if i < 0 {
			continue
		}
		cache := caches[i]
		if state == report.CacheUnknown {
			return row(label, "not checked", c.short(cache.File))
		}
		return row(label, string(state), cache.Package+" was precompiled with "+cache.Content)
	}
	if len(caches) == 0 {
		return row(label, "none", "")
	}
	return row(label, "none fits", "Julia will precompile")
}

// printCaches lists every precompile cache, for status --explain.
func (c *call) printCaches(caches []check.Cache) {
	if len(caches) == 0 {
		return
	}
	c.out.printf("\n%s\n", styled{text: "precompile caches, in the order in which Julia tries them", colour: bold})
	for _, cache := range caches {
		verdict := string(cache.State)
		if cache.Why != "" {
			verdict += ": " + cache.Why
		}
		c.out.printf("  %s\n", c.short(cache.File))
		content := plain(cmp.Or(cache.Content, "content not known"))
		c.out.table("       ", [][]styled{{content, {text: "(" + verdict + ")", colour: faint}}})
	}
}
