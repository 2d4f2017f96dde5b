package site

import (
	"context"
	"slices"

	"github.com/cudapin/cudapin/prefs"
)

// Apply carries out a request, wholly or not at all. It plans under the files'
// locks, so parallel runs lose nothing. Waiting is as in [prefs.Options].
func Apply(ctx context.Context, r Request, waiting func(string)) (*Update, error) {
	var u *Update
	err := prefs.UpdateFiles(ctx, func() (files []prefs.Rewrite, err error) {
		u, err = Plan(ctx, r)
		if err != nil {
			return nil, err
		}
		return u.rewrites()
	}, waiting)
	if err != nil {
		return nil, err
	}
	return u, nil
}

// rewrites lists the files to replace. The record is first, so that after a
// crash the next run knows what the others are to hold.
func (u *Update) rewrites() ([]prefs.Rewrite, error) {
	var rewrites []prefs.Rewrite
	for _, f := range slices.Backward(u.Files) {
		if f.State == Conflict {
			f.Path += pendingSuffix
			pending, err := readFile(f.Path)
			if err != nil {
				return nil, err
			}
			f.Old = pending
		}
		if f.State != Kept && f.Old != f.New {
			rewrites = append(rewrites, prefs.Rewrite{Path: f.Path, Old: []byte(f.Old), New: []byte(f.New)})
		}
	}
	return append(rewrites, u.Edit.Files...), nil
}
