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
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/detect/fspath"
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
	ForSummary  Purpose = iota // [Report.Groups], with the plans of a few examples
	ForJSON                    // each project's nodes, and the plan of each that has an error or fails
	ForOwner                   // the plan of each project that is not fine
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
	Schema int `json:"schema"`
	// Projects is sorted by path.
	Projects []*Project `json:"projects"`
	// SitePlan has, for each site that lacks --legacy, the command that adds it.
	SitePlan []string `json:"site_plan,omitempty"`
	Skipped

	// IsComparison reports whether each project was checked twice.
	IsComparison bool `json:"-"`
	// Nodes are those on which the projects were checked.
	Nodes nodes.Set `json:"-"`
	// Unchecked says what could not be checked, so that a clean result is never more than is known.
	Unchecked []string `json:"-"`
	// Groups and Versions are nil unless they are the purpose.
	Groups   []*Group  `json:"-"`
	Versions *Versions `json:"-"`
}

// Skipped says where projects may hide. Both lists are sorted by path.
type Skipped struct {
	Unreadable []Unreadable `json:"unreadable"`
	// Links lists the links in the named directories themselves that point to a directory
	// which was not audited. Home directories are often such links.
	Links []string `json:"links"`
}

// Unreadable is a directory or a file that hides whether, or how, projects use CUDA.
type Unreadable struct {
	At prefs.Origin
	// Cause does not repeat the path.
	Cause error
}

// MarshalText gives the path alone.
func (u Unreadable) MarshalText() ([]byte, error) { return []byte(u.At.File), nil }

// OK reports whether no project fails, or in a comparison whether none breaks. An audit that could read no project is not OK.
func (r *Report) OK() bool {
	switch {
	case len(r.Projects) == 0:
		return len(r.Unreadable) == 0
	case r.Versions != nil:
		return true
	case r.IsComparison:
		return r.Count(Breaks) == 0
	}
	return r.Count(Fails) == 0
}

// Count returns the number of projects that have a status.
func (r *Report) Count(status Status) (count int) {
	for _, project := range r.Projects {
		if project.Status == status {
			count++
		}
	}
	return count
}

// LacksHardware reports whether the driver or the GPU of some node is unknown.
func (r *Report) LacksHardware() bool {
	return slices.ContainsFunc(r.Nodes.Taken, lacksDriver) || slices.ContainsFunc(r.Nodes.Taken, lacksGPU)
}

// run is an audit that is under way.
type run struct {
	opts  Options
	roots roots
	// idle holds the checkers that no goroutine is using.
	idle  chan *checker
	group sync.WaitGroup

	// mutex guards the rest.
	mutex  sync.Mutex
	report *Report
	dirs   int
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

	found := &Report{Schema: report.Schema, Projects: []*Project{}, IsComparison: opts.Before != nil, Nodes: c.after.nodes}
	found.Skipped = Skipped{Unreadable: []Unreadable{}, Links: []string{}}
	r := &run{opts: opts, roots: roots, idle: make(chan *checker, workers), report: found}
	for range workers - 1 {
		r.idle <- c.clone()
	}
	r.walk(c.clone(), roots.paths)
	r.group.Wait()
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

	nameOwners(r.Projects)
	for _, project := range r.Projects {
		if fix := project.cause.SiteFix; fix != "" && !slices.Contains(r.SitePlan, fix) {
			r.SitePlan = append(r.SitePlan, fix)
		}
	}
	r.Unchecked = c.unchecked()
	switch c.opts.Purpose {
	case ForSummary:
		r.Groups = r.groups(c)
	case ForVersions:
		r.finishVersions(c)
	}
}

// walk visits directories and all beneath them. It hands one over whenever a checker is idle.
func (r *run) walk(c *checker, dirs []string) {
	for _, dir := range dirs {
		select {
		case other := <-r.idle:
			r.group.Go(func() {
				r.walk(other, r.visit(other, dir))
				r.idle <- other
			})
		default:
			r.walk(c, r.visit(c, dir))
		}
	}
}

// visit reads a directory and checks its project. It returns the directories to enter.
func (r *run) visit(c *checker, dir string) []string {
	found, listErr := list(dir)
	var links []string
	if slices.Contains(r.roots.paths, dir) {
		links = slices.DeleteFunc(found.links, func(link string) bool { return !r.roots.pointsOutside(link) })
	}
	var project *Project
	var checkErr error
	if found.hasProject {
		project, checkErr = c.worst(dir, found.julias)
	}

	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.report.Links = append(r.report.Links, links...)
	r.report.addUnreadable(dir, listErr)
	r.report.addUnreadable(dir, checkErr)
	if project != nil {
		r.report.add(project)
	}
	r.dirs++
	if r.opts.Progress != nil {
		r.opts.Progress(r.dirs, len(r.report.Projects))
	}
	if len(r.report.Projects) > r.opts.Limit {
		return nil
	}
	return slices.DeleteFunc(found.subdirs, func(subdir string) bool { return r.roots.within[subdir] })
}

func (r *Report) add(project *Project) {
	r.Projects = append(r.Projects, project)
	if r.Versions == nil {
		r.Versions = project.versions
	} else {
		r.Versions.add(project.versions)
	}
	project.versions = nil
}

// addUnreadable records an error that was met in dir, if there is one.
func (r *Report) addUnreadable(dir string, err error) {
	// Users go on working, so a directory may be gone by the time that it is read.
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	unreadable := Unreadable{At: prefs.Origin{File: dir}, Cause: fspath.Cause(err)}
	if fileErr, ok := errors.AsType[*prefs.FileError](err); ok {
		unreadable = Unreadable{At: fileErr.Origin, Cause: fileErr.Err}
	}
	r.Unreadable = append(r.Unreadable, unreadable)
}
