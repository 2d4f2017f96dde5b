package prepare

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/prefs/safefile"
	"github.com/cudapin/cudapin/prefs/toml"
)

// resolve has Pkg write a Manifest where there is none, or add the dependencies that it lacks.
func (r *run) resolve(ctx context.Context) Step {
	manifest, packages, err := r.Check.Config.Manifest()
	if err != nil {
		return failed(err)
	}
	lacking := slices.DeleteFunc(slices.Clone(r.Check.Facts.Deps), func(name string) bool {
		return slices.ContainsFunc(packages, func(p prefs.Package) bool { return p.Name == name })
	})
	var lacks facts
	if !r.DryRun && manifest != "" {
		lacks, _ = r.look(ctx) // An error is left to the step that it concerns.
	}
	var why string
	scope := "none"
	switch {
	case manifest == "":
		why = "the project had no Manifest"
	case lacks["gone"] != nil && r.Upgrade:
		why, scope = whatIsGone(lacks), "all"
	case len(lacking) > 0:
		why = "the Manifest lacked " + wording.List(lacking)
	case lacks["changed"] != nil:
		why = "the dependencies of " + wording.List(lacks["changed"]) + " have changed"
	default:
		return step(Unchanged, "%s has every direct dependency", filepath.Base(manifest))
	}
	if r.DryRun {
		return step(Planned, "a Manifest with %s", wording.List(r.Check.Facts.Deps))
	}

	files, _, err := r.resolveCopy(ctx, "resolve", scope)
	if err == nil {
		err = r.write(ctx, files)
	}
	if err != nil {
		return failed(err)
	}
	return step(Done, "%s, since %s", filepath.Base(files[0].Path), why)
}

func whatIsGone(lacks facts) string {
	return fmt.Sprintf("the Manifest takes %s from the standard library of another Julia than %s", wording.List(lacks["gone"]), lacks["julia"][0])
}

// resolveCopy calls a function of resolve.jl, and returns the changes that it proposes. The first is to the Manifest.
func (r *run) resolveCopy(ctx context.Context, function string, args ...string) ([]safefile.Rewrite, facts, error) {
	dir, err := os.MkdirTemp("", "cudapin-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "Manifest.toml")
	before, _, _ := r.Check.Config.Manifest()
	old, _ := os.ReadFile(before)
	told, err := r.call(ctx, pkgScript+resolveScript, append([]string{function, output}, args...)...)
	if err != nil {
		return nil, told, err
	}

	resolved, err := os.ReadFile(output)
	if err != nil {
		return nil, told, err
	}
	files := []safefile.Rewrite{{Path: told["manifest"][0], Old: old, New: resolved}}
	for _, fact := range told["compat"] {
		entry, project, _ := strings.Cut(fact, "\t")
		widened, err := withCompat(project, entry)
		if err != nil {
			return nil, told, err
		}
		files = append(files, widened)
	}
	return files, told, nil
}

// withCompat sets CUDA's entry of [compat]. Pkg would drop the file's comments.
func withCompat(project, entry string) (file safefile.Rewrite, err error) {
	file.Path = project
	if file.Old, err = os.ReadFile(project); err != nil {
		return file, err
	}
	doc, err := toml.Parse(file.Old)
	if err != nil {
		return file, err
	}
	err = doc.Set([]string{"compat", "CUDA"}, entry, "")
	file.New = doc.Bytes()
	return file, err
}

// write replaces all of the files or none.
func (r *run) write(ctx context.Context, files []safefile.Rewrite) error {
	err := safefile.Update(ctx, func() ([]safefile.Rewrite, error) {
		for _, f := range files {
			// A sync on another machine may have come to the same result.
			if now, _ := os.ReadFile(f.Path); !bytes.Equal(now, f.Old) && !bytes.Equal(now, f.New) {
				return nil, fmt.Errorf("%s changed while Pkg was resolving; run sync again", f.Path)
			}
		}
		return files, nil
	}, r.Note)
	if err == nil {
		// An upgrade may follow a first resolve.
		r.Written = slices.CompactFunc(append(r.Written, files...), func(a, b safefile.Rewrite) bool { return a.Path == b.Path })
	}
	return err
}
