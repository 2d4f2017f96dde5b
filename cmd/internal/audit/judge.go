package audit

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

// Project is the judgement of one project. It keeps little, since there may be very many.
type Project struct {
	// File is the project file.
	File string `json:"project"`
	// Owner is the name of the user who owns that file, or else the user's number. It is nil on Windows.
	Owner *string `json:"owner"`
	// Julia is the version under which it was judged.
	Julia    string            `json:"julia"`
	Packages map[string]string `json:"packages"`
	Verdict
	// Before and Breaks are there only in a comparison.
	Before *Verdict `json:"before,omitempty"`
	Breaks *bool    `json:"breaks,omitempty"`

	uid  string
	fate Fate
	// cause and message are those of the finding that decides its fate.
	cause   cause
	message string
}

// Verdict is what a check of a project comes to.
type Verdict struct {
	Outcome *report.Outcome `json:"outcome"`
	OK      bool            `json:"ok"`
	// Codes lists the codes of the findings, sorted and each once.
	Codes []string `json:"codes"`
}

// Fate is how a project fares.
type Fate int

// The fates.
const (
	Breaks Fate = iota // in a comparison: it has an error that it did not have before
	Fails              // it fails the check, and does not break
	Warned             // it passes with a warning; in a comparison, with one that it did not have before
	Passes
)

// judge holds the nodes of one worker.
type judge struct {
	opts Options
	// before is nil unless there is a comparison.
	node, before *check.Node
	// loadsOnce reports that both setups read a project alike.
	loadsOnce bool
}

func newJudge(opts Options) *judge {
	j := &judge{opts: opts, node: opts.Setup.newNode()}
	if opts.Before != nil {
		j.before = opts.Before.newNode()
		j.loadsOnce = opts.Before.readsAlike(opts.Setup)
	}
	return j
}

// project judges the project in dir. It returns nil for one that does not use
// CUDA, and an error for one of which too little can be read.
func (j *judge) project(dir string) (*Project, error) {
	loaded, err := j.opts.Setup.load(dir, j.opts.Julia)
	if err != nil {
		return nil, err
	}
	config := loaded.Config
	usesCUDA, err := config.UsesCUDA()
	if !usesCUDA {
		return nil, err
	}
	if err := deniedFile(config); err != nil {
		return nil, err
	}

	result := check.Evaluate(j.node, loaded, j.opts.Policy)
	project := &Project{
		File:     config.Project,
		Julia:    config.Julia.Version,
		Packages: result.Releases().Own,
		Verdict:  verdictOf(result),
		uid:      ownerOf(config.Project),
	}
	if j.before == nil {
		project.decideFate(result, nil)
		return project, nil
	}

	if !j.loadsOnce {
		loaded, err = loaded.InEnv(j.opts.Before.Search.Env)
		if err != nil {
			return nil, err
		}
	}
	before := check.Evaluate(j.before, loaded, j.opts.Policy)
	project.decideFate(result, before)
	project.Before = new(verdictOf(before))
	project.Breaks = new(project.fate == Breaks)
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

func verdictOf(result *check.Result) Verdict {
	codes := make([]string, len(result.Findings))
	for i, finding := range result.Findings {
		codes[i] = finding.Code
	}
	slices.Sort(codes)
	return Verdict{Outcome: result.Outcome.Report(), OK: result.OK(), Codes: slices.Compact(codes)}
}

// decideFate finds the finding that matters most. before is nil unless there is a comparison.
func (p *Project) decideFate(result, before *check.Result) {
	newError := firstNew(result, before, report.Error)
	newWarning := firstNew(result, before, report.Warning)

	var decisive *check.Finding
	switch {
	case before != nil && newError != nil:
		p.fate, decisive = Breaks, newError
	case !result.OK():
		p.fate = Fails
		// Under --strict a warning is enough.
		decisive = cmp.Or(firstNew(result, nil, report.Error), newWarning, firstNew(result, nil, report.Warning))
	case newWarning != nil:
		p.fate, decisive = Warned, newWarning
	default:
		p.fate = Passes
		return
	}
	p.cause = cause{code: decisive.Code, needs: decisive.Needs}
	p.message = decisive.Message
}

// firstNew returns the first finding of a severity that before, which may be nil, did not have. It returns nil if there is none.
func firstNew(result, before *check.Result, severity report.Severity) *check.Finding {
	for i, finding := range result.Findings {
		if finding.Severity != severity {
			continue
		}
		wasThere := before != nil && slices.ContainsFunc(before.Findings, func(old check.Finding) bool {
			return old.Code == finding.Code && old.Severity == severity
		})
		if !wasThere {
			return &result.Findings[i]
		}
	}
	return nil
}
