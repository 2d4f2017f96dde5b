package main

import (
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/prefs"
)

// setup is what a help desk asks for first. A status gets mailed, so it never
// holds the whole environment, nor a server's address, which may have a password.
type setup struct {
	Cudapin  string   `json:"cudapin"`
	Depots   []string `json:"depots"`
	LoadPath []string `json:"load_path"`
	Modules  []string `json:"modules"`
	// Ignored lists the codes that --ignore or its variable leaves out.
	Ignored []string `json:"ignored"`
}

func (c *call) setupOf(config *prefs.Config) setup {
	s := setup{Cudapin: versionText(), Depots: append([]string{}, config.Depots...), LoadPath: []string{}, Ignored: c.words(c.given.ignore, "CUDAPIN_IGNORE")}
	for _, layer := range config.Layers {
		if layer.Entry != "workspace" {
			s.LoadPath = append(s.LoadPath, layer.Entry)
		}
	}
	// Lmod and Environment Modules both keep this variable.
	s.Modules = strings.FieldsFunc(c.env["LOADEDMODULES"], func(r rune) bool { return r == ':' })
	return s
}

func (s setup) rows(paths wording.Paths, isForJulia bool) (rows [][]styled) {
	add := func(label string, values ...string) {
		var shown []string
		for _, value := range values {
			shown = append(shown, paths.Short(value))
		}
		if shown != nil {
			rows = append(rows, row(label, strings.Join(shown, ", "), ""))
		}
	}
	if isForJulia {
		add("depots", s.Depots...)
		add("load path", s.LoadPath...)
	}
	add("modules", s.Modules...)
	add("ignored", s.Ignored...)
	add("host", hostName())
	add("cudapin", s.Cudapin)
	return rows
}
