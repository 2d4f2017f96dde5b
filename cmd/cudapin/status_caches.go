package main

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/predict"
)

// cacheRow shows the precompile cache that matters most: the first stale one,
// else the first that was not checked, else the first that Julia will reuse.
func (c *call) cacheRow(caches predict.Caches) []styled {
	const label = "cache"
	for _, state := range []predict.CacheState{predict.CacheStale, predict.CacheUnknown, predict.CacheCurrent} {
		switch found := caches.In(state); {
		case len(found) == 0:
		case state == predict.CacheUnknown:
			return row(label, "not checked", c.short(found[0].Path))
		default:
			return row(label, string(state), found[0].Package+" was precompiled with "+predict.Content(found[0].Tags))
		}
	}
	if len(caches) == 0 {
		return row(label, "none", "")
	}
	return row(label, "none fits", "Julia will precompile")
}

// printCaches lists every precompile cache, for status --explain.
func (c *call) printCaches(caches predict.Caches) {
	if len(caches) == 0 {
		return
	}
	c.out.printf("\n%s\n", styled{text: "precompile caches, in the order in which Julia tries them", colour: bold})
	for _, cache := range caches {
		verdict := strings.TrimSuffix(string(cache.State)+": "+cache.Why, ": ")
		content := plain("content not known")
		if tags, err := cache.Baked(); err == nil {
			content = plain(predict.Content(tags))
		}
		c.out.printf("  %s\n", c.short(cache.Path))
		c.out.table("       ", [][]styled{{content, {text: "(" + verdict + ")", colour: faint}}})
	}
}
