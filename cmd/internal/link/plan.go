// Package link assembles a conventional toolkit out of symbolic links, so that
// nothing under NVIDIA's licence is copied.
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

// Plan maps each slash-separated path of a tree to its link's target.
type Plan map[string]string

const profilePath = "bin/nvcc.profile"

// profile suits the flat tree. A package's own names the directories of its own layout.
const profile = `# Written by cudapin link, which replaces it on every run.
TOP                = $(_HERE_)/..
CICC_PATH          = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH              += $(CICC_PATH):$(_HERE_):
INCLUDES          += "-I$(TOP)/include" "-I$(TOP)/include/cccl" $(_SPACE_)
LIBRARIES         =+ $(_SPACE_) "-L$(TOP)/lib64" "-L$(TOP)/lib64/stubs"
`

// helpers are programs that nvcc calls only for some options, and that are no components of their own.
var helpers = []string{"__nvcc_device_query", "bin2c", "nvprune", "cu++filt"}

// headerPrefixes tell CUDA's headers from the rest where a prefix is shared with other software.
var headerPrefixes = strings.Fields(`cuda cub cccl thrust crt nv npp cuComplex cufft cufile cupti curand cusolver cusparse
	cooperative_groups builtin_types channel_descriptor common_functions device_ driver_ fatbinary generated_ host_ library_types
	math_constants math_functions mma sm_ surface_ texture_ vector_`)

// NewPlan takes each component, and each header, from the first prefix of t that has it.
func NewPlan(m *detect.Machine, t *detect.Toolkit) Plan {
	p := Plan{}
	for _, c := range t.Components() {
		p.component(c)
	}
	for _, prefix := range t.Prefixes {
		// A conda prefix has its own CUDA directory, and a general one beside it.
		if own := m.Glob(prefix, "targets/*/include"); len(own) > 0 {
			if header := t.Find("cuda_runtime.h"); slices.Contains(own, filepath.Dir(header)) {
				own[0] = filepath.Dir(header)
			}
			p.merge("include", own[0], nil)
		}
		var only []string
		if len(m.Glob(prefix, "conda-meta", "include/stdio.h")) > 0 {
			only = headerPrefixes
		}
		p.merge("include", filepath.Join(prefix, "include"), only)
		p.merge("include", filepath.Join(prefix, "extras", "CUPTI", "include"), nil)
		p.merge("nvvm/include", filepath.Join(prefix, "nvvm", "include"), nil)
		for _, stubs := range m.Glob(prefix, "lib64/stubs", "lib/stubs", "targets/*/lib/stubs") {
			p.merge("lib64/stubs", stubs, []string{"libcuda.", "libnvidia-ml."})
		}
	}
	return p
}

// add resolves the target, so the tree outlives a change of a link such as /usr/local/cuda.
func (p Plan) add(name, target string) {
	if _, taken := p[name]; !taken {
		if real, err := filepath.EvalSymlinks(target); err == nil {
			p[name] = real
		}
	}
}

func (p Plan) component(c detect.Component) {
	dir, file := filepath.Split(c.Path)
	switch extension := filepath.Ext(file); {
	case c.Name == "nvcc.profile" || extension == ".h":
	case c.Name == "libdevice":
		p.add("nvvm/libdevice/libdevice.10.bc", c.Path)
	case c.Name == "link.stub":
		p.merge("bin/crt", dir, nil)
	case c.Name == "cicc" || c.Name == "nvvm" && extension == ".dll":
		p.add("nvvm/bin/"+file, c.Path)
	case extension == ".lib":
		p.add("lib/x64/"+file, c.Path)
	case !strings.HasPrefix(file, "lib"):
		p.add("bin/"+file, c.Path)
		if c.Name == "nvcc" {
			for _, name := range helpers {
				p.add("bin/"+name+extension, filepath.Join(dir, name+extension))
			}
		}
	default:
		p.library(c, dir)
	}
}

// library links all of a library's names side by side with the other libraries,
// since $ORIGIN is the link's directory. Wheels and runtime packages lack the
// unversioned name, which linkers and Julia's hook ask for.
func (p Plan) library(c detect.Component, dir string) {
	into := "lib64/"
	if c.Name == "nvvm" {
		into = "nvvm/lib64/"
	}
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if same, _ := detect.Identify(e.Name()); same.Name == c.Name {
			p.add(into+e.Name(), filepath.Join(dir, e.Name()))
		}
	}
	if strings.Contains(filepath.Base(c.Path), ".so") {
		p.add(into+"lib"+c.Name+".so", c.Path)
	}
}

// merge links the files beneath dir one by one, since several packages fill the
// same directories. If only is not nil, top names must start with one of it.
func (p Plan) merge(into, dir string, only []string) {
	var walk func(into, dir string, only []string, above []fs.FileInfo)
	walk = func(into, dir string, only []string, above []fs.FileInfo) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if only != nil && !slices.ContainsFunc(only, func(prefix string) bool { return strings.HasPrefix(e.Name(), prefix) }) {
				continue
			}
			name, source := path.Join(into, e.Name()), filepath.Join(dir, e.Name())
			switch info, err := os.Stat(source); {
			case err != nil || p[name] != "":
			case !info.IsDir():
				p.add(name, source)
			case !slices.ContainsFunc(above, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) }): // else a loop
				walk(name, source, nil, append(above, info))
			}
		}
	}
	if info, err := os.Stat(dir); err == nil {
		walk(into, dir, only, []fs.FileInfo{info})
	}
}
