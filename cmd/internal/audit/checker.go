package audit

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/site"
	"github.com/cudapin/cudapin/prefs"
)

// checker checks projects for one worker.
type checker struct {
	opts Options
	// after is the state that is audited. before is nil unless there is a comparison.
	after, before *state
	// withTrial is the state in which versions are tried as the pin of trial. It is nil unless the purpose is [ForVersions].
	withTrial *state
	trial     site.Trial
}

func newChecker(opts Options) (c checker, err error) {
	c.opts = opts
	if c.after, err = newState(&opts.Setup); err != nil {
		return c, err
	}
	if c.before, err = newState(opts.Before); err != nil || opts.Purpose != ForVersions {
		return c, err
	}
	setup := opts.Setup
	if c.trial, setup.Search, err = site.TrialOfArtifacts(setup.Search); err != nil {
		return c, err
	}
	c.withTrial, err = newState(&setup)
	return c, err
}

// clone returns a checker for another worker.
func (c checker) clone() *checker {
	c.after, c.before, c.withTrial = c.after.clone(), c.before.clone(), c.withTrial.clone()
	return &c
}

// check takes a project that was loaded in any state, and the check before a change, or nil.
func (c *checker) check(s *state, config *prefs.Config, julia string, before *check.Check) (_ *check.Check, err error) {
	opts := s.options(filepath.Dir(config.Project), julia)
	if s != c.after {
		if config, err = config.Reload(opts); err != nil {
			return nil, err
		}
	}
	if c.opts.Purpose == ForJSON || c.opts.Purpose == ForOwner {
		opts.Dir = "" // With no working directory, messages have whole paths and commands name the project.
	}
	facts := predict.Gather(config, s.machine, predict.Options{Options: opts, For: c.opts.For, DepotsUnknown: true})
	return check.Run(facts, s.needingToolkit(before), c.opts.Require), nil
}

// worst checks the project in dir under each Julia that has a Manifest there, and
// returns the worst result. julias names those whose Manifest is named after them.
func (c *checker) worst(dir string, julias []string) (*Project, error) {
	worst, err := c.project(dir, c.opts.Julia)
	if c.opts.Julia != "" {
		return worst, err
	}
	slices.Sort(julias)
	for _, julia := range julias {
		if worst != nil && worst.Julia == julia {
			continue
		}
		project, otherErr := c.project(dir, julia)
		err = cmp.Or(err, otherErr)
		worst = worseOf(worst, project)
	}
	return worst, err
}

// worseOf takes two results for one project, either of which may be nil.
func worseOf(a, b *Project) *Project {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if b.Status < a.Status || (b.Status == a.Status && a.IsFine && !b.IsFine) {
		a, b = b, a
	}
	if a.versions != nil {
		a.versions.keepWorse(b.versions)
	}
	return a
}

// project checks the project in dir under one Julia, or with "" under its Manifest's. It returns nil
// for one that does not use CUDA or has another owner, and an error for one of which too little can be read.
func (c *checker) project(dir, julia string) (*Project, error) {
	config, err := prefs.Load(c.after.options(dir, julia))
	if err != nil {
		return nil, err
	}
	uid := ownerOf(config.Project)
	if c.opts.Owner != "" && uid != c.opts.Owner {
		return nil, nil
	}
	if usesCUDA, err := config.UsesCUDA(); !usesCUDA {
		return nil, err
	}
	if err := deniedFile(config); err != nil {
		return nil, err
	}

	var before *check.Check
	if c.before != nil {
		if before, err = c.check(c.before, config, julia, nil); err != nil {
			return nil, err
		}
	}
	after, err := c.check(c.after, config, julia, before)
	if err != nil {
		return nil, err
	}

	project := &Project{File: config.Project, Julia: config.Julia.Version, Packages: after.Facts.Releases.Own, uid: uid, juliaOption: julia}
	if c.withTrial == nil {
		c.judge(project, after, before)
	} else if project.versions, err = c.tryVersions(cmp.Or(before, after), julia); err != nil {
		return nil, err
	}
	return project, nil
}

// deniedFile returns the error for a file that is closed to the admin. Its
// owner can most likely read it, so the project is not broken but unknown.
func deniedFile(config *prefs.Config) error {
	for _, invalid := range config.Invalid {
		if errors.Is(invalid, fs.ErrPermission) {
			return invalid
		}
	}
	if _, err := config.Releases(); errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}
