package site

import (
	"context"
	"slices"

	"github.com/cudapin/cudapin/prefs/safefile"
)

// Apply carries out a request, wholly or not at all. It plans under the files'
// locks, so parallel runs lose nothing. Waiting is as in [prefs.Options].
func Apply(ctx context.Context, r Request, waiting func(string)) (*Update, error) {
	var u *Update
	err := safefile.Update(ctx, func() (files []safefile.Rewrite, err error) {
		u, err = Plan(ctx, r)
		if err != nil {
			return nil, err
		}
		return u.rewrites(), nil
	}, waiting)
	if err != nil {
		return nil, err
	}
	return u, nil
}

// rewrites lists the files to replace. The record is first, so that after a
// crash the next run knows what the others are to hold.
func (u *Update) rewrites() []safefile.Rewrite {
	var rewrites []safefile.Rewrite
	for _, f := range slices.Backward(u.Files) {
		switch {
		case f.State == Written:
			rewrites = append(rewrites, safefile.Rewrite{Path: f.Path, Old: []byte(f.Old), New: []byte(f.New)})
		case f.replacePending && f.pending != f.New:
			rewrites = append(rewrites, safefile.Rewrite{Path: f.Path + pendingSuffix, Old: []byte(f.pending), New: []byte(f.New)})
		}
	}
	return append(rewrites, u.Edit.Files...)
}
