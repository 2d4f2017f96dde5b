// Package link assembles a conventional toolkit out of symbolic links, so that
// nothing under NVIDIA's licence is copied.
//
// [Tree.Plan] picks the toolkit and lays it out, [Tree.Update] makes the links, and [Tree.Inspect] says what came of it.
package link

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect"
)

// Plan is what a tree is to hold.
type Plan struct {
	// Warnings says what is odd about the toolkits, and what will not work in the tree.
	Warnings []string

	// previous is the source of the last run. It is zero for a new tree.
	source, previous Source
	// links maps each slash-separated path of the tree to its link's target.
	links map[string]string
	// allLoad reports whether every library of the tree can load.
	allLoad bool
}

// nvccHelpers are programs that nvcc calls only for some options, and that are no components of their own.
var nvccHelpers = []string{"__nvcc_device_query", "bin2c", "nvprune", "cu++filt"}

// Plan chooses the toolkit, and writes nothing. Each component, and each header, comes from the first prefix that has it.
func (t *Tree) Plan(opts detect.Options, pick Picker) (*Plan, error) {
	p := &Plan{links: map[string]string{}}
	toolkit, err := t.choose(p, opts, pick)
	if err != nil {
		return nil, err
	}
	m := detect.New(t.isolate(opts))
	var libraries []detect.Component
	for _, c := range toolkit.Components() {
		p.addComponent(m, c)
		if isSharedLibrary(c.Path) {
			libraries = append(libraries, c)
		}
	}
	p.addDependencies(m, toolkit, libraries)
	p.warnOfOtherMajors(m, toolkit, libraries)
	for _, prefix := range toolkit.Prefixes {
		p.addHeaders(m, toolkit, prefix)
		for _, stubs := range m.Glob(prefix, "lib64/stubs", "lib/stubs", "targets/*/lib/stubs", "lib/*-linux-gnu/stubs") {
			p.merge("lib64/stubs", stubs, []string{"libcuda.", "libnvidia-ml."})
		}
	}
	return p, nil
}

// isolate returns options under which nothing comes from the environment or the
// system, since a tree must work wherever it is used.
func (t *Tree) isolate(opts detect.Options) detect.Options {
	opts.Env = nil
	opts.SysRoot = t.dir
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

// headerPrefixes tell CUDA's headers from the rest where a prefix is shared with other software.
var headerPrefixes = strings.Fields(`cuda cub cccl thrust crt nv npp cuComplex cufft cufile cupti curand cusolver cusparse
	cooperative_groups builtin_types channel_descriptor common_functions device_ driver_ fatbinary generated_ host_ library_types
	math_constants math_functions mma sm_ surface_ texture_ vector_
	cudnn cutensor custatevec cudensitymat cudss nccl`)

func (p *Plan) addHeaders(m *detect.Machine, t *detect.Toolkit, prefix string) {
	// A conda prefix has its own CUDA directory, and a general one beside it.
	if targets := m.Glob(prefix, "targets/*/include"); len(targets) > 0 {
		// With cross compilers there are several, and the one with the toolkit's header is for this machine.
		dir := filepath.Dir(t.Find("cuda_runtime.h"))
		if !slices.Contains(targets, dir) {
			dir = targets[0]
		}
		p.merge("include", dir, nil)
	}

	var only []string
	if isShared := len(m.Glob(prefix, "conda-meta", "include/stdio.h")) > 0; isShared {
		only = headerPrefixes
	}
	p.merge("include", filepath.Join(prefix, "include"), only)
	p.merge("include", filepath.Join(prefix, "extras", "CUPTI", "include"), nil)
	p.merge("nvvm/include", filepath.Join(prefix, "nvvm", "include"), nil)
}

// merge links the files beneath dir one by one, since several packages fill the
// same directories. If only is not nil, the names in dir itself must start with one of it.
// It is told the directories that it is in, so that it does not follow a link back into one.
func (p *Plan) merge(into, dir string, only []string, above ...fs.FileInfo) {
	own, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(above, func(seen fs.FileInfo) bool { return os.SameFile(seen, own) }) {
		return
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if only != nil && !hasAnyPrefix(entry.Name(), only) {
			continue
		}
		name := path.Join(into, entry.Name())
		source := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(source); err != nil || !info.IsDir() {
			p.add(name, source)
		} else if !p.has(name) {
			p.merge(name, source, nil, append(above, own)...)
		}
	}
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
