package check

import (
	"slices"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

// Report runs the rules.
func (f *Facts) Report() *report.Report {
	c := f.Config
	r := &report.Report{Schema: report.Schema, Host: report.Known(f.Host), OK: true, Runtime: report.PinOf(c.Runtime), Compiler: report.PinOf(c.Compiler),
		Toolkit: report.ToolkitOf(f.Toolkit), Driver: report.DriverOf(f.node()), Findings: []report.Finding{}}
	if c.Compat.State == prefs.Set {
		r.Compat = &c.Compat.Value
	}
	for _, rule := range Rules {
		// While Julia cannot read a file, what the pin is cannot be known.
		if slices.Contains(f.Ignore, rule.Code) || len(c.Invalid) > 0 && !rule.pinless {
			continue
		}
		for _, h := range rule.find(f) {
			if h.severity == "" {
				h.severity = rule.Severity
			}
			r.Findings = append(r.Findings, report.Finding{Code: rule.Code, Severity: h.severity, Message: h.message,
				File: report.Known(h.at.File), Line: report.Known(h.at.Line), Fix: report.Known(h.fix)})
			r.OK = r.OK && (h.severity == report.Note || h.severity == report.Warning && !f.Strict)
		}
	}
	return r
}
