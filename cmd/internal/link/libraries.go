package link

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/wording"
	"github.com/cudapin/cudapin/detect"
)

func isSharedLibrary(path string) bool { return strings.Contains(filepath.Base(path), ".so") }

// addLibrary links all of a library's names side by side with the other
// libraries, since $ORIGIN is the link's directory.
func (p *Plan) addLibrary(m *detect.Machine, c detect.Component) {
	into := "lib64/"
	if c.Name == "nvvm" {
		into = "nvvm/lib64/"
	}
	dir := filepath.Dir(c.Path)
	for _, name := range m.Names(c.Name, dir) {
		p.add(into+name, filepath.Join(dir, name))
	}
	if !isSharedLibrary(c.Path) {
		return
	}
	// Wheels and runtime packages lack the unversioned name, which linkers and Julia ask for.
	p.add(into+"lib"+c.Name+".so", c.Path)
	// Other libraries ask for the SONAME, whose link a copy of a toolkit may have lost.
	soname := m.Dynamic(c.Path).Soname
	if named, _ := detect.Identify(soname); named.Name == c.Name && soname == filepath.Base(soname) {
		p.add(into+soname, c.Path)
	}
}

// addDependencies links what the libraries need under a name that the tree lacks.
// So a cuDNN for CUDA 11 brings its libcublas.so.11, though an earlier toolkit
// supplies cublas. It warns of the libraries that still cannot load.
func (p *Plan) addDependencies(m *detect.Machine, t *detect.Toolkit, libraries []detect.Component) {
	var dirs []string
	for _, c := range libraries {
		dirs = append(dirs, filepath.Dir(c.Path))
	}
	for _, prefix := range t.Prefixes {
		dirs = append(dirs, m.Glob(prefix, "lib64", "lib", "targets/*/lib", "lib/*-linux-gnu")...)
	}
	env := map[string]string{"LD_LIBRARY_PATH": strings.Join(dirs, string(filepath.ListSeparator))}
	process := m.WithEnv(env).NewProcess()

	// A library whose SONAME link is gone serves others only once it is loaded. So go
	// round again until no more of them load.
	waiting := slices.Clone(libraries)
	failures := map[string]error{}
	for before := -1; len(waiting) != before; {
		before = len(waiting)
		waiting = slices.DeleteFunc(waiting, func(c detect.Component) bool {
			dependencies, err := process.Load(c.Path)
			for _, path := range dependencies {
				p.add("lib64/"+filepath.Base(path), path)
			}
			failures[c.Name] = err
			return err == nil
		})
	}
	p.allLoad = len(waiting) == 0
	p.warnOfFailures(waiting, failures)
}

// warnOfFailures gives one warning for each cause.
func (p *Plan) warnOfFailures(libraries []detect.Component, failures map[string]error) {
	var causes []string
	affected := map[string][]detect.Component{}
	for _, c := range libraries {
		cause := failures[c.Name].Error()
		if unresolved, ok := errors.AsType[*detect.UnresolvedError](failures[c.Name]); ok {
			cause = "no toolkit given has " + unresolved.Name
		}
		if affected[cause] == nil {
			causes = append(causes, cause)
		}
		affected[cause] = append(affected[cause], c)
	}
	for _, cause := range causes {
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s cannot load: %s", wording.Components(affected[cause]), cause))
	}
}

func (p *Plan) warnOfOtherMajors(m *detect.Machine, t *detect.Toolkit, libraries []detect.Component) {
	var others []detect.Component
	for _, c := range libraries {
		if !m.FitsMajor(c.Path, t.Version.Major) {
			others = append(others, c)
		}
	}
	if len(others) > 0 {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the tree's libcudart is %s, but it takes %s from another major version of CUDA",
			t.Version, wording.Components(others)))
	}
}
