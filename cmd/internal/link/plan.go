// Package link assembles a conventional toolkit out of symbolic links, so that
// nothing under NVIDIA's licence is copied.
//
// [Tree.Choose] picks the toolkit, [Tree.NewBuild] lays it out, and [Build.Apply] makes the links.
package link

import (
	"path/filepath"
	"strings"

	"github.com/cudapin/cudapin/detect"
)

// Plan is what a tree is to hold.
type Plan struct {
	// links maps each slash-separated path of the tree to its link's target.
	links map[string]string
	// Warnings says what will not work in the tree.
	Warnings []string
	// allLoad reports whether every library of the tree can load.
	allLoad bool
}

// nvccHelpers are programs that nvcc calls only for some options, and that are no components of their own.
var nvccHelpers = []string{"__nvcc_device_query", "bin2c", "nvprune", "cu++filt"}

// newPlan takes each component, and each header, from the first prefix of t that
// has it. The machine should be an isolated one.
func newPlan(m *detect.Machine, t *detect.Toolkit) *Plan {
	p := &Plan{links: map[string]string{}}
	var libraries []detect.Component
	for _, c := range t.Components() {
		p.addComponent(m, c)
		if isSharedLibrary(c.Path) {
			libraries = append(libraries, c)
		}
	}
	p.addDependencies(m, t, libraries)
	p.warnOfOtherMajors(m, t, libraries)
	for _, prefix := range t.Prefixes {
		p.addHeaders(m, t, prefix)
		for _, stubs := range m.Glob(prefix, "lib64/stubs", "lib/stubs", "targets/*/lib/stubs", "lib/*-linux-gnu/stubs") {
			p.merge("lib64/stubs", stubs, []string{"libcuda.", "libnvidia-ml."})
		}
	}
	return p
}

// isolatedOptions returns options under which nothing comes from the environment or the
// system, since a tree must work wherever it is used.
func isolatedOptions(opts detect.Options, dir string) detect.Options {
	opts.Env = nil
	opts.SysRoot = dir
	return opts
}

// add plans a link, unless the name is taken or the target does not exist. It
// resolves the target, so the tree outlives a change of a link such as /usr/local/cuda.
func (p *Plan) add(name, target string) {
	if p.has(name) {
		return
	}
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		p.links[name] = resolved
	}
}

func (p *Plan) has(name string) bool { return p.links[name] != "" }

func (p *Plan) addComponent(m *detect.Machine, c detect.Component) {
	dir, file := filepath.Split(c.Path)
	extension := filepath.Ext(file)
	isNVVMForWindows := c.Name == "nvvm" && extension == ".dll"
	switch {
	case c.Name == "nvcc.profile": // the tree has its own
	case extension == ".h": // it comes with the other headers
	case c.Name == "libdevice":
		p.add("nvvm/libdevice/libdevice.10.bc", c.Path)
	case c.Name == "link.stub":
		p.merge("bin/crt", dir, nil)
	case c.Name == "cicc" || isNVVMForWindows:
		p.add("nvvm/bin/"+file, c.Path)
	case c.Name == "nvcc":
		p.add("bin/"+file, c.Path)
		for _, helper := range nvccHelpers {
			p.add("bin/"+helper+extension, filepath.Join(dir, helper+extension))
		}
	case c.Name == "compute-sanitizer":
		// The one in bin is a script that looks for the program relative to itself.
		p.add("bin/"+file, filepath.Join(dir, "..", "compute-sanitizer", file))
		p.add("bin/"+file, c.Path)
	case extension == ".lib":
		p.add("lib/x64/"+file, c.Path)
	case strings.HasPrefix(file, "lib"):
		p.addLibrary(m, c)
	default:
		p.add("bin/"+file, c.Path)
	}
}
