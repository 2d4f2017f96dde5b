package main

import (
	"fmt"

	"github.com/cudapin/cudapin/cmd/internal/report"
	"github.com/cudapin/cudapin/prefs"
)

// explanation is what status --explain adds.
type explanation struct {
	Julia   prefs.Julia      `json:"julia"`
	Layers  []explainedLayer `json:"layers"`
	Skipped []explainedSkip  `json:"skipped"`
}

type explainedLayer struct {
	Entry  string           `json:"entry"`
	Path   *string          `json:"path"`
	Exists bool             `json:"exists"`
	Values []explainedValue `json:"values"`
}

type explainedSkip struct {
	prefs.Origin
	Reason string           `json:"reason"`
	Values []explainedValue `json:"values"`
}

type explainedValue struct {
	Package string `json:"package"`
	Key     string `json:"key"`
	TOML    string `json:"toml"`
	prefs.Origin
	Lost bool `json:"lost"`
}

func explanationOf(config *prefs.Config) *explanation {
	convert := func(values []prefs.Value) []explainedValue {
		list := []explainedValue{}
		for _, v := range values {
			list = append(list, explainedValue{v.Package, v.Key, v.Text, v.Origin, v.Lost})
		}
		return list
	}
	e := &explanation{Julia: config.Julia, Layers: []explainedLayer{}, Skipped: []explainedSkip{}}
	for _, l := range config.Layers {
		e.Layers = append(e.Layers, explainedLayer{l.Entry, report.Known(l.Path), l.Exists, convert(l.Values)})
	}
	for _, s := range config.Skipped {
		e.Skipped = append(e.Skipped, explainedSkip{s.Origin, s.Reason, convert(s.Values)})
	}
	return e
}

func (c *call) printExplanation(e *explanation) {
	if e == nil {
		return
	}
	c.out.printf("\n%s\n", styled{"layers, strongest first", bold})
	for i, l := range e.Layers {
		text := l.Entry
		if l.Path != nil && l.Entry != *l.Path {
			text += "  " + *l.Path
		}
		switch {
		case l.Path == nil:
			text += "  (holds no preferences)"
		case !l.Exists:
			text += "  (no project file)"
		case len(l.Values) == 0:
			text += "  (Julia reads no CUDA settings here)"
		}
		c.out.table("  ", [][]styled{cells(fmt.Sprintf("%d. %s", i+1, text))})
		c.printValues(l.Values)
	}
	if len(e.Skipped) > 0 {
		c.out.printf("\n%s\n", styled{"skipped by Julia", bold})
	}
	for _, s := range e.Skipped {
		c.out.table("  ", [][]styled{cells(c.fileLine(s.Origin) + ": " + s.Reason)})
		c.printValues(s.Values)
	}
}

func (c *call) printValues(values []explainedValue) {
	var rows [][]styled
	for _, v := range values {
		row := []styled{plain(v.Package), plain(fmt.Sprintf("%s = %s", v.Key, v.TOML)), {c.fileLine(v.Origin), faint}}
		if v.Lost {
			row = append(row, styled{"lost: overridden or cleared", yellow})
		}
		rows = append(rows, row)
	}
	c.out.table("       ", rows)
}
