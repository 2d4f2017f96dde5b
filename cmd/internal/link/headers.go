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
func (p *Plan) merge(into, dir string, only []string) {
	if info, err := os.Stat(dir); err == nil {
		p.mergeBeneath(into, dir, only, []fs.FileInfo{info})
	}
}

// mergeBeneath is told the directories that it is in, so that it does not follow a link back into one.
func (p *Plan) mergeBeneath(into, dir string, only []string, above []fs.FileInfo) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if only != nil && !hasAnyPrefix(entry.Name(), only) {
			continue
		}
		name := path.Join(into, entry.Name())
		source := filepath.Join(dir, entry.Name())
		info, err := os.Stat(source)
		if err != nil || p.has(name) {
			continue
		}
		if !info.IsDir() {
			p.add(name, source)
			continue
		}
		isLoop := slices.ContainsFunc(above, func(seen fs.FileInfo) bool { return os.SameFile(seen, info) })
		if !isLoop {
			p.mergeBeneath(name, source, nil, append(above, info))
		}
	}
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
