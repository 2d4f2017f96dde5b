package consumer

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/cudapin/cudapin/detect/fspath"
)

// python is the environment of one interpreter.
type python struct {
	// prefix is its sys.prefix, or "" if that is not known.
	prefix string
	// importDirs are the directories that it imports packages from.
	importDirs []string
	// hasPackage is false for an environment that is only a guess.
	hasPackage bool
}

// sitePackages holds the paths from a prefix to its packages. The last two are Debian's.
var sitePackages = []string{
	"lib/python3*/site-packages",
	"lib64/python3*/site-packages",
	"Lib/site-packages",
	"local/lib/python3*/dist-packages",
	"lib/python3/dist-packages",
}

// pythonWith returns the first Python that has one of the packages: beside
// World.Program, else on PATH. Where there is none, it returns the environments that variables name.
func (w World) pythonWith(packages ...string) python {
	activated := w.dirs("VIRTUAL_ENV", "CONDA_PREFIX")
	dirs := w.Machine.PathList("PATH")
	if w.Program != "" {
		dirs = slices.Insert(dirs, 0, filepath.Dir(w.Abs(w.Program)))
	}
	var prefixes []string
	for _, dir := range dirs {
		prefixes = append(prefixes, w.pythonPrefixes(dir)...)
	}
	for _, prefix := range append(prefixes, activated...) {
		if p := w.pythonAt(prefix); w.imports(p, packages...) {
			p.hasPackage = true
			return p
		}
	}

	return python{prefix: cmp.Or(w.dirs("CONDA_PREFIX")...), importDirs: w.globUnder(activated, sitePackages...)}
}

// pythonPrefixes returns what may be the prefix of the interpreter in dir, if there is one.
func (w World) pythonPrefixes(dir string) []string {
	if w.Machine.Has(dir, "python.exe") {
		// That of a virtual environment is in Scripts, any other in the prefix itself.
		return []string{dir, filepath.Dir(dir)}
	}
	for _, name := range []string{"python3", "python"} {
		if !w.Machine.Has(dir, name) {
			continue
		}
		prefix := filepath.Dir(dir)
		if w.isVirtual(prefix) {
			return []string{prefix}
		}
		// Outside a virtual environment, Python follows a link to itself.
		return []string{prefix, parent(fspath.Real(filepath.Join(dir, name)), 2)}
	}
	return nil
}

// hidesPython reports whether putting dir first on PATH would replace the Python that a search has followed.
func (w World) hidesPython(dir string, s *search) bool {
	if s.python == nil || !s.python.hasPackage {
		return false
	}
	prefixes := w.pythonPrefixes(dir)
	return len(prefixes) > 0 && !slices.Contains(prefixes, s.python.prefix)
}

func (w World) isVirtual(prefix string) bool { return w.Machine.Has(prefix, "pyvenv.cfg") }

// pythonAt lists the import directories in Python's order: PYTHONPATH, the user's own, the prefix's.
func (w World) pythonAt(prefix string) python {
	libraries := w.Machine.Glob(prefix, "lib/python3*", "lib64/python3*", "Lib")
	if len(libraries) == 0 {
		return python{}
	}

	p := python{prefix: prefix, importDirs: w.Machine.PathList("PYTHONPATH")}
	if !w.isVirtual(prefix) && w.Options.Env["PYTHONNOUSERSITE"] == "" {
		for _, library := range libraries {
			pattern := ".local/lib/" + filepath.Base(library) + "/site-packages"
			p.importDirs = append(p.importDirs, w.globUnder(w.dirs("HOME"), pattern)...)
		}
	}
	p.importDirs = append(p.importDirs, w.Machine.Glob(prefix, sitePackages...)...)
	return p
}

// imports reports whether the Python has one of the packages.
func (w World) imports(p python, packages ...string) bool {
	return len(w.globUnder(p.importDirs, packages...)) > 0
}

// condaPrefix returns the Python's prefix if that is a conda environment, as a list of one.
func (w World) condaPrefix(p python) []string {
	if p.prefix == "" || len(w.Machine.Glob(p.prefix, "conda-meta")) == 0 {
		return nil
	}
	return []string{p.prefix}
}

// wheelDirs returns the directories into which NVIDIA's wheels are installed for the Python.
func (w World) wheelDirs(p python) []string { return w.globUnder(p.importDirs, "nvidia") }

// wheelShadows returns the entries of LD_LIBRARY_PATH, as written, from which
// the loader would take a library that the wheels have under the same name.
// The wheels find each other through RUNPATH, which that variable comes before.
func (w World) wheelShadows(wheels string) []string {
	if wheels == "" {
		return nil
	}
	entries := filepath.SplitList(w.Options.Env["LD_LIBRARY_PATH"])
	guilty := map[string]bool{}
	for _, path := range w.wheelLibraries(wheels) {
		for _, entry := range entries {
			dir, name := w.Abs(entry), filepath.Base(path)
			if !w.Machine.Has(dir, name) {
				continue
			}
			if fspath.Real(filepath.Join(dir, name)) == fspath.Real(path) {
				break // later entries come after the wheel's own file
			}
			guilty[entry] = true
		}
	}

	var shadows []string
	for _, entry := range entries {
		if guilty[entry] {
			shadows = appendNew(shadows, entry)
		}
	}
	return shadows
}

// wheelLibraries returns the paths of the CUDA libraries in the wheels.
func (w World) wheelLibraries(wheels string) []string {
	var paths []string
	for _, dir := range w.Machine.Glob(wheels, "*/lib") {
		for _, library := range slices.Concat(libraries, []string{"cudnn", "nccl"}) {
			for _, name := range w.Machine.Names(library, dir) {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	return paths
}
