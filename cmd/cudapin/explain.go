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
	Entry  string        `json:"entry"`
	Path   *string       `json:"path"`
	Exists bool          `json:"exists"`
	Values []prefs.Value `json:"values"`
}

type explainedSkip struct {
	prefs.Origin
	Reason string        `json:"reason"`
	Values []prefs.Value `json:"values"`
}

func explanationOf(config *prefs.Config) *explanation {
	e := &explanation{Julia: config.Julia, Layers: []explainedLayer{}, Skipped: []explainedSkip{}}
	for _, layer := range config.Layers {
		e.Layers = append(e.Layers, explainedLayer{
			Entry:  layer.Entry,
			Path:   report.Known(layer.Path),
			Exists: layer.Exists,
			Values: append([]prefs.Value{}, layer.Values...),
		})
	}
	for _, skip := range config.Skipped {
		values := append([]prefs.Value{}, skip.Values...)
		e.Skipped = append(e.Skipped, explainedSkip{Origin: skip.Origin, Reason: skip.Reason, Values: values})
	}
	return e
}

func (c *call) printExplanation(e *explanation) {
	if e == nil {
		return
	}
	c.out.printf("\n%s\n", styled{text: "layers, strongest first", colour: bold})
	for i, layer := range e.Layers {
		c.out.item(fmt.Sprintf("%d. %s", i+1, layer.title()))
		c.printValues(layer.Values)
	}
	if len(e.Skipped) > 0 {
		c.out.printf("\n%s\n", styled{text: "skipped by Julia", colour: bold})
	}
	for _, skip := range e.Skipped {
		c.out.item(c.fileLine(skip.Origin) + ": " + skip.Reason)
		c.printValues(skip.Values)
	}
}

func (l explainedLayer) title() string {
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
	return text
}

func (c *call) printValues(values []prefs.Value) {
	var rows [][]styled
	for _, value := range values {
		row := cells(value.Package, value.Key+" = "+value.Text)
		row = append(row, styled{text: c.fileLine(value.Origin), colour: faint})
		if value.Lost {
			row = append(row, styled{text: "lost: overridden or cleared", colour: yellow})
		}
		rows = append(rows, row)
	}
	c.out.table("       ", rows)
}
