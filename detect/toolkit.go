package detect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/detect/fspath"
)

// Toolkit is one installed CUDA toolkit.
type Toolkit struct {
	// Root is its main directory, with links unresolved.
	Root string
	// Prefixes are all the directories that it spans, in the order in which components are looked up.
	Prefixes []string
	// Layout names the packaging: nvidia, conda-forge, nix-split, nvhpc and so on.
	Layout string
	// FoundVia is "--toolkit" for [Options.Roots], a variable's name, "ld.so.cache" or "default".
	FoundVia string
	// Libcudart is the fully resolved path. It is empty only for [Options.Roots] that have none.
	Libcudart string
	// Version is zero if it is unknown.
	Version cuda.Version
	// VersionFrom is the first of "library", "call", "filename" and "metadata" that answered, or "".
	VersionFrom string
	// Defect says why this machine cannot load the library: it is cut short,
	// empty or built for another processor. It is nil for a valid one.
	Defect error

	machine *Machine
	object  *object
}

// Call returns the version by loading libcudart, which is how Julia learns it.
// Before CUDA 12 that needs a working driver.
func (t *Toolkit) Call() (cuda.Version, error) {
	if t.object == nil {
		return cuda.Version{}, errors.New("the toolkit has no libcudart")
	}
	answer, err := t.machine.probe(t.object, RuntimeVersion)
	if err != nil {
		return cuda.Version{}, err
	}
	if v := cuda.Decode(answer.Version); !v.IsZero() {
		return v, nil
	}
	return cuda.Version{}, fmt.Errorf("%s gave %d, which is not a version", RuntimeVersion, answer.Version)
}

// At returns the toolkit that a path belongs to, or nil. The path is a root,
// a libcudart, or a program such as nvcc. FoundVia is left empty.
func (m *Machine) At(path string) *Toolkit {
	if found := m.toolkitsAt(m.abs(path)); len(found) > 0 {
		return found[0]
	}
	return nil
}

// toolkitsAt returns the toolkits that a path points to, the preferred one first.
func (m *Machine) toolkitsAt(path string) []*Toolkit {
	if path == "" {
		return nil
	}
	component, isComponent := Identify(filepath.Base(path))
	if !isComponent || !m.disk.isFile(path) {
		return m.toolkitsUnder(path)
	}
	if component.Name == "cudart" {
		root := m.ascend(prefixOf(filepath.Dir(path)))
		return []*Toolkit{m.newToolkit(root, m.prefixesOf(root), path)}
	}
	// A lone link in /usr/local/bin or ~/bin says nothing of the directory that it is in.
	dir := filepath.Dir(path)
	if m.Find("nvcc.profile", dir) == "" {
		targetDir := filepath.Dir(fspath.Real(path))
		if targetDir != fspath.Real(dir) {
			if found := m.toolkitsUnder(prefixOf(targetDir)); len(found) > 0 {
				return found
			}
		}
	}
	return m.toolkitsUnder(prefixOf(dir))
}

// toolkitsUnder returns the toolkit that dir is or belongs to, or else those that it holds.
func (m *Machine) toolkitsUnder(dir string) []*Toolkit {
	for _, root := range unique([]string{m.ascend(dir), dir}) {
		if t := m.rootedAt(root); t != nil {
			return []*Toolkit{t}
		}
	}
	var found []*Toolkit
	for _, r := range descents {
		if !endsWith(dir, r.at) {
			continue
		}
		for _, root := range m.disk.glob(dir, r.to) {
			if t := m.rootedAt(root); t != nil {
				found = append(found, t)
			}
		}
	}
	preferred := slices.IndexFunc(found, func(t *Toolkit) bool { return t.Version == m.opts.Prefer })
	if preferred > 0 {
		first := found[preferred]
		found = slices.Insert(slices.Delete(found, preferred, preferred+1), 0, first)
	}
	return found
}

// rootedAt returns nil if there is no libcudart under root.
func (m *Machine) rootedAt(root string) *Toolkit {
	prefixes := m.prefixesOf(root)
	cudart := m.FindUnder(prefixes, "cudart", sharedPlaces...)
	if cudart == "" {
		return nil
	}
	// A variable that names the library directory is a common mistake.
	if filepath.Dir(cudart) == root && prefixOf(root) != root {
		return m.toolkitsAt(cudart)[0]
	}
	return m.newToolkit(root, prefixes, cudart)
}

// toolkitFromRoots returns the one toolkit of Options.Roots, or none if they hold no component at all.
func (m *Machine) toolkitFromRoots() []*Toolkit {
	var firstRoot string // of the first that has a libcudart
	var prefixes []string
	for _, root := range m.opts.Roots {
		root = m.abs(root)
		result := ""
		if t := m.At(root); t != nil {
			firstRoot = cmp.Or(firstRoot, t.Root)
			prefixes = append(prefixes, t.Prefixes...)
			result = t.summary()
		} else if root != "" {
			prefixes = append(prefixes, m.prefixesOf(root)...)
			result = m.whyNoToolkit(root)
		}
		m.noteToolkit("--toolkit", root, result)
	}
	if len(prefixes) == 0 {
		return nil
	}

	prefixes = unique(prefixes)
	cudart := m.FindUnder(prefixes, "cudart", sharedPlaces...)
	t := m.newToolkit(cmp.Or(firstRoot, prefixes[0]), prefixes, cudart)
	if cudart == "" && len(t.Components()) == 0 {
		return nil
	}
	t.FoundVia = "--toolkit"
	return []*Toolkit{t}
}

// newToolkit reads the version. The path of libcudart may be "".
func (m *Machine) newToolkit(root string, prefixes []string, cudart string) *Toolkit {
	t := &Toolkit{Root: root, Prefixes: prefixes, Layout: m.layoutOf(root).name, machine: m}
	if cudart != "" {
		t.object = m.disk.inspect(cudart)
		t.Libcudart = t.object.resolved()
		t.Defect = t.object.defect
	}
	t.Version, t.VersionFrom = t.version()
	return t
}

// version returns the toolkit's version, and how it was found.
func (t *Toolkit) version() (cuda.Version, string) {
	major := 0
	if t.object != nil {
		if !t.object.version.IsZero() {
			return t.object.version, "library"
		}
		filename := filepath.Base(t.Libcudart)
		major = cmp.Or(sonameMajor(t.object.dynamic.Soname), sonameMajor(filename))
		// Before CUDA 12 the call starts the driver, which as root creates device nodes.
		if major >= 12 {
			if v, err := t.Call(); err == nil {
				return v, "call"
			}
		}
		if v := versionInFilename(filename); !v.IsZero() {
			return v, "filename"
		}
	}
	if v := t.recordedVersion(major); !v.IsZero() {
		return v, "metadata"
	}
	return cuda.Version{}, ""
}

func (t *Toolkit) summary() string {
	if t.Version.IsZero() {
		return "CUDA of unknown version, " + t.Libcudart
	}
	return "CUDA " + t.Version.String() + ", " + t.Libcudart
}

// whyNoToolkit says why no toolkit was found at root.
func (m *Machine) whyNoToolkit(root string) string {
	for _, dir := range m.Glob(root, libraryPlaces...) {
		if l := m.disk.list(dir); l.err != nil || len(l.files("cudart")) > 0 {
			return dir + ": " + m.disk.whyNoCudart(dir)
		}
	}
	return m.disk.whyNoCudart(root)
}

const metadataLimit = 1 << 20

// recordedVersion returns what the files around libcudart say of its version, or
// zero. Unless major is 0, it skips records of another major version, which are stale.
func (t *Toolkit) recordedVersion(major int) cuda.Version {
	for _, prefix := range t.Prefixes {
		for _, v := range t.machine.versionsRecordedIn(prefix) {
			if !v.IsZero() && (major == 0 || v.Major == major) {
				return v
			}
		}
	}
	return cuda.Version{}
}

// versionsRecordedIn lists the most exact records first. One that is not there is zero.
func (m *Machine) versionsRecordedIn(prefix string) []cuda.Version {
	read := func(dir, name string) []byte { return m.disk.read(filepath.Join(dir, name), metadataLimit) }
	var records struct {
		CUDA   struct{ Version string } `json:"cuda"`
		Cudart struct{ Version string } `json:"cuda_cudart"`
	}
	_ = json.Unmarshal(read(prefix, "version.json"), &records)
	text := textAfter(read(prefix, "version.txt"), "CUDA Version")
	versions := []cuda.Version{versionIn(records.Cudart.Version), versionIn(records.CUDA.Version), versionIn(text)}

	for _, dir := range m.Glob(prefix, includePlaces...) {
		if n := numbers(textAfter(read(dir, "cuda_runtime_api.h"), "#define CUDART_VERSION")); len(n) == 1 {
			versions = append(versions, cuda.Decode(n[0]))
		}
	}
	for _, path := range m.packageRecords(prefix) {
		for field := range strings.SplitSeq(filepath.Base(path), "-") {
			versions = append(versions, versionIn(field))
		}
	}
	return versions
}

// textAfter returns the few characters that follow a label, or "".
func textAfter(text []byte, label string) string {
	_, rest, _ := bytes.Cut(text, []byte(label))
	return strings.TrimSpace(string(rest[:min(len(rest), 40)]))
}

// packageRecords returns the paths that conda, pip or Nix name after the runtime at prefix and its version.
func (m *Machine) packageRecords(prefix string) []string {
	paths := m.Glob(prefix, "conda-meta/cuda-cudart-[0-9]*", "conda-meta/cudatoolkit-[0-9]*", "conda-meta/cuda-version-[0-9]*")
	toSitePackages := []route{{at: "nvidia", to: ".."}, {at: "nvidia/cu[0-9][0-9]", to: "../.."}}
	for _, r := range toSitePackages {
		if endsWith(prefix, r.at) {
			paths = append(paths, m.Glob(prefix, r.to+"/nvidia_cuda_runtime*.dist-info")...)
		}
	}
	if strings.HasPrefix(m.layoutOf(prefix).name, "nix") {
		paths = append(paths, prefix)
	}
	return paths
}
