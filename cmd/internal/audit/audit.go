// Package audit finds the Julia projects that use CUDA beneath some directories,
// and checks each: on the cluster as it is, or before and after a change to it.
// It writes nothing.
//
// Start with [Run]. Its [Report] holds all that is to be printed.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

// Options says what to audit.
type Options struct {
	// Dirs are absolute paths.
	Dirs []string
	// Julia is the version under which all projects are checked. If it is empty, each has its Manifest's.
	Julia  string
	Policy report.Policy
	// For and Require are as in a check. Either may be nil.
	For     *consumer.Consumer
	Require *check.Range
	// Setup is the one that is audited. Before, if not nil, is the one that it is compared with.
	Setup  Setup
	Before *Setup
	// Owner, if not empty, is the number of the only user whose projects count. [UserID] gives it.
	Owner   string
	Purpose Purpose
	// Limit is the most projects that are accepted.
	Limit int
	// Progress, if not nil, is called after each directory, by one worker at a time.
	Progress func(dirs, projects int)
}

// Purpose says what a report is for, and so what is worked out.
type Purpose int

// The purposes.
const (
	ForSummary  Purpose = iota // [Report.Summary], with the plans of a few examples
	ForJSON                    // each project's nodes, and the plan of each that has an error or fails
	ForOwner                   // the plan of each project in [Report.Troubled]
	ForVersions                // [Report.Versions], and no status for any project
)

// UsualLimit is the [Options.Limit] of the command.
const UsualLimit = 100_000

// ErrTooMany means that there are more projects than the limit.
var ErrTooMany = errors.New("too many projects")

// workers is far more than most machines have cores, because on a shared filesystem they mostly wait.
const workers = 16

// Report is the result of an audit.
type Report struct {
	// Projects and Unreadable are sorted by path.
	Projects   []*Project
	Unreadable []Unreadable
	// Links lists the links in the named directories themselves that point to a directory
	// which was not audited. Home directories are often such links. It is sorted.
	Links []string
	// Nodes names the nodes on which the projects were checked, and HasTypes reports whether those are node types.
	Nodes    []string
	HasTypes bool
	// Unchecked says what could not be checked, so that a clean result is never more than is known.
	Unchecked []string
	// LacksHardware reports whether the driver or the GPU of some node is among that.
	LacksHardware bool
	// Summary and Versions are nil unless they are the purpose.
	Summary  *Summary
	Versions *Versions

	opts Options
}

// Unreadable is a directory or a file that hides whether, or how, projects use CUDA.
type Unreadable struct {
	At prefs.Origin
	// Cause does not repeat the path.
	Cause error
}

// IsComparison reports whether each project was checked twice.
func (r *Report) IsComparison() bool { return r.opts.Before != nil }

// OK reports whether no project fails, or in a comparison whether none breaks. An audit that could read no project is not OK.
func (r *Report) OK() bool {
	switch {
	case len(r.Projects) == 0:
		return len(r.Unreadable) == 0
	case r.Versions != nil:
		return true
	case r.IsComparison():
		return r.Count(Breaks) == 0
	}
	return r.Count(Fails) == 0
}

// Count returns the number of projects that have a status.
func (r *Report) Count(status Status) int {
	return len(r.filter(func(project *Project) bool { return project.Status == status }))
}

// Passing returns the projects that pass, and have no error on any node.
func (r *Report) Passing() []*Project {
	return r.filter(func(project *Project) bool { return project.OK && !project.hasError })
}

// Troubled returns the projects that fail, or have an error or a warning on some node. The worst come first.
func (r *Report) Troubled() []*Project {
	troubled := r.filter(func(project *Project) bool { return !project.isFine })
	slices.SortStableFunc(troubled, func(a, b *Project) int { return cmp.Compare(a.Status, b.Status) })
	return troubled
}

// SiteFixes returns, for each site that lacks --legacy, the command that adds it and the projects that this fixes.
func (r *Report) SiteFixes() []Share {
	return Shares(r.Projects, func(project *Project) string { return project.cause.siteFix })
}

func (r *Report) filter(keep func(*Project) bool) []*Project {
	return slices.DeleteFunc(slices.Clone(r.Projects), func(project *Project) bool { return !keep(project) })
}

// run is an audit that is under way.
type run struct {
	opts  Options
	roots roots
	queue *queue

	// mutex guards the rest.
	mutex  sync.Mutex
	report *Report
	dirs   int
	owners owners
}

// Run walks the directories and checks what it finds. What cannot be read is part of the report, and no error.
func Run(opts Options) (*Report, error) {
	// This is the only way in which loading a project can fail, so it is ruled out once.
	if _, err := prefs.Load(prefs.Options{Julia: opts.Julia}); err != nil {
		return nil, err
	}
	roots, err := newRoots(opts.Dirs)
	if err != nil {
		return nil, err
	}
	c, err := newChecker(opts)
	if err != nil {
		return nil, err
	}

	found := &Report{Projects: []*Project{}, Links: []string{}, Versions: c.versions, opts: opts}
	r := &run{opts: opts, roots: roots, queue: newQueue(roots.paths), report: found, owners: owners{}}
	var group sync.WaitGroup
	for range workers {
		group.Go(func() { r.work(c.clone()) })
	}
	group.Wait()
	if len(found.Projects) > opts.Limit {
		return nil, fmt.Errorf("%w: the limit is %d", ErrTooMany, opts.Limit)
	}

	found.finish(&c)
	return found, nil
}

// finish sorts what the workers have found, and sums it up.
func (r *Report) finish(c *checker) {
	slices.SortFunc(r.Projects, func(a, b *Project) int { return strings.Compare(a.File, b.File) })
	slices.SortFunc(r.Unreadable, func(a, b Unreadable) int {
		return cmp.Or(strings.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line)
	})
	slices.Sort(r.Links)
	// The members of a workspace meet the same file.
	r.Unreadable = slices.CompactFunc(r.Unreadable, func(a, b Unreadable) bool { return a.At.File == b.At.File })

	r.Nodes, r.HasTypes = c.after.nodes.Names(), c.after.nodes.HasTypes
	r.Unchecked = c.unchecked()
	r.LacksHardware = slices.ContainsFunc(c.after.nodes.Taken, lacksDriver) || slices.ContainsFunc(c.after.nodes.Taken, lacksGPU)
	if r.opts.Purpose == ForSummary {
		r.Summary = r.summarize(c)
	}
	if r.Versions != nil {
		r.Versions.finish()
	}
}

// work reads directories until there are none left.
func (r *run) work(c *checker) {
	for {
		dir, ok := r.queue.take()
		if !ok {
			return
		}
		found, err := list(dir)
		r.addUnreadable(dir, err)
		if slices.Contains(r.roots.paths, dir) {
			r.addLinks(found.links)
		}
		var project *Project
		if found.hasProject {
			project, err = c.worst(dir, found.julias)
			r.addUnreadable(dir, err)
		}
		r.add(project)
		r.queue.finish(slices.DeleteFunc(found.subdirs, func(subdir string) bool { return r.roots.within[subdir] }))
	}
}

// add counts a directory, and its project unless that is nil.
func (r *run) add(project *Project) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.dirs++
	if project != nil {
		project.Owner = r.owners.name(project.uid)
		r.report.Projects = append(r.report.Projects, project)
	}
	if project != nil && project.trials != nil {
		r.report.Versions.add(project.trials)
		project.trials = nil
	}
	if len(r.report.Projects) > r.opts.Limit {
		r.queue.stop()
	}
	if r.opts.Progress != nil {
		r.opts.Progress(r.dirs, len(r.report.Projects))
	}
}

// addLinks records those links that may hide projects.
func (r *run) addLinks(links []string) {
	links = slices.DeleteFunc(links, func(link string) bool { return !r.roots.pointsOutside(link) })
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.report.Links = append(r.report.Links, links...)
}

// addUnreadable records an error that was met in dir, if there is one.
func (r *run) addUnreadable(dir string, err error) {
	// Users go on working, so a directory may be gone by the time that it is read.
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	unreadable := Unreadable{At: prefs.Origin{File: dir}, Cause: err}
	if fileErr, ok := errors.AsType[*prefs.FileError](err); ok {
		unreadable = Unreadable{At: fileErr.Origin, Cause: fileErr.Err}
	} else if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		unreadable.Cause = pathErr.Err
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.report.Unreadable = append(r.report.Unreadable, unreadable)
}
