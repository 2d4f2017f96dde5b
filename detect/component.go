package detect

import (
	"io/fs"
	"path/filepath"
	"strings"
)

// Component is one library, program or other file of a toolkit.
type Component struct {
	// Name is the file's name without prefix, suffix and version: cublasLt, ptxas, libdevice.
	Name string `json:"name"`
	// Group is runtime, compiler, math, static, profiling, nsight or addon.
	Group string `json:"group"`
	Path  string `json:"path"`
	// Size is in bytes. For an Nsight program it is that of its whole directory.
	Size int64 `json:"size"`
	// Redistributable reports whether NVIDIA's licence lists it as such.
	Redistributable bool     `json:"redistributable"`
	Packages        Packages `json:"packages"`

	kind kind
}

// Packages names the split packages that hold a component, where there is one.
type Packages struct {
	Nix   string `json:"nixpkgs,omitempty"`
	Conda string `json:"conda,omitempty"`
	Pip   string `json:"pip,omitempty"`
}

// Find returns the path of a component in the first of dirs that holds it, or "".
func (m *Machine) Find(component string, dirs ...string) string {
	isUsable := m.disk.isFile
	if componentsByName[component].kind == program {
		isUsable = m.disk.isProgram
	}
	for _, dir := range dirs {
		for _, name := range m.disk.list(dir).files(component) {
			path := filepath.Join(dir, name)
			if isUsable(path) {
				return path
			}
		}
	}
	return ""
}

// Has reports whether dir holds a regular file of exactly this name, or a link
// to one. The directory is listed once, so asking for many names is cheap.
func (m *Machine) Has(dir, name string) bool {
	m.disk.list(dir)
	return m.disk.isFile(filepath.Join(dir, name))
}

// Names returns the file names that a component has in dir, such as libcudart.so
// and libcudart.so.12. A name may be a link to nothing; [Machine.Has] tells.
func (m *Machine) Names(component, dir string) []string {
	return m.disk.list(dir).files(component)
}

// Glob returns what the slash-separated patterns name beneath root, which is
// taken literally. Among the matches of one pattern the highest version comes first.
func (m *Machine) Glob(root string, patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		paths = append(paths, m.disk.glob(root, pattern)...)
	}
	return paths
}

// Find returns the path of a component in the toolkit, or "".
func (t *Toolkit) Find(component string) string {
	return t.machine.FindUnder(t.Prefixes, component, componentsByName[component].dirPatterns(t.Version)...)
}

// FindUnder returns the first path of a component in the directories that the patterns name beneath each prefix, or "".
func (m *Machine) FindUnder(prefixes []string, component string, dirPatterns ...string) string {
	for _, prefix := range prefixes {
		for _, pattern := range dirPatterns {
			if path := m.Find(component, m.disk.glob(prefix, pattern)...); path != "" {
				return path
			}
		}
	}
	return ""
}

// Components returns all that the toolkit has, in the order of [Catalog].
func (t *Toolkit) Components() []Component {
	list := []Component{}
	for _, c := range Catalog() {
		c.Path = t.Find(c.Name)
		if c.Path != "" {
			c.Size = t.machine.sizeOf(c)
			list = append(list, c)
		}
	}
	return list
}

func (m *Machine) sizeOf(c Component) int64 {
	if dir := nsightTree(c.Path); c.Group == "nsight" && dir != "" {
		return treeSize(dir)
	}
	if info := m.disk.stat(c.Path); info != nil {
		return info.Size()
	}
	return 0
}

// nsightTree returns the directory that an Nsight program has to itself, or "".
func nsightTree(program string) string {
	dir := strings.TrimSuffix(filepath.Dir(program), string(filepath.Separator)+"bin")
	if isNamedNsight(dir) || isNamedNsight(filepath.Dir(dir)) {
		return dir
	}
	return ""
}

func isNamedNsight(dir string) bool {
	return strings.Contains(strings.ToLower(filepath.Base(dir)), "nsight")
}

// treeSize adds up the files beneath dir, leaving out what cannot be read.
func treeSize(dir string) (size int64) {
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(_ string, e fs.DirEntry, _ error) error {
		if e != nil && e.Type().IsRegular() {
			if info, err := e.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}
