package julia

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// scriptLimit bounds the bytes of a script that are read.
const scriptLimit = 1 << 20

// activation is what the code that Julia runs does about its project.
type activation struct {
	// found says that the code activates a project, and known that project is sure to be the one.
	found, known bool
	// project is an absolute path, or "" for none.
	project string
	// dir is the working directory by then.
	dir string
}

// source reads the code of -e, or else the script, for a Julia that starts in dir.
func (line commandLine) source(dir string) *source {
	code := &source{dir: dir, rest: strings.Join(line.code, "\n")}
	if len(line.code) == 0 && line.script != "" && line.script != "-" {
		code.file = code.abs(line.script)
		code.rest = readScript(code.file)
	}
	return code
}

func (line commandLine) activation(dir string) activation {
	code := line.source(dir)
	if !anyActivation.MatchString(code.rest) {
		return activation{}
	}
	project, known := code.leadingActivate()
	// A file of --load runs earlier, and another call may come before CUDA.jl is loaded.
	known = known && !line.has('L') && !anyActivation.MatchString(code.rest) && dir != ""
	return activation{found: true, known: known, project: project, dir: code.dir}
}

// readScript returns "" for anything but a regular file: what is read from a pipe is lost to Julia.
func readScript(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, scriptLimit))
	return strings.TrimPrefix(string(text), "\ufeff")
}

// anyActivation matches code that seems to change the project anywhere.
var anyActivation = regexp.MustCompile(`(?m)^[^#\n]*(?:\bactivate\(|\bquickactivate\b|pkg"activate|\bset_active_project\()`)

// plainModules are standard libraries that scripts load beside Pkg. Any other module may bring CUDA.jl with it.
var plainModules = []string{
	"Pkg", "Dates", "Distributed", "InteractiveUtils", "Libdl", "LinearAlgebra", "Logging",
	"Printf", "Random", "Serialization", "Statistics", "TOML", "Test",
}

var (
	plainName = regexp.MustCompile(`^\w*`)
	// qualifiedName also matches the name of a macro.
	qualifiedName = regexp.MustCompile(`^[\w.@]*`)
	quietKeyword  = regexp.MustCompile(`^[ \t]*[,;]?\s*io\s*=\s*(?:devnull|stdout|stderr)`)
	// After an inline comment, which starts with #=, the statement may go on.
	statementEnd = regexp.MustCompile(`^[ \t]*(?:$|[;\r\n]|#$|#[^=])`)
)

// source is Julia code that is being read. Its methods report whether the code went on as they expect.
type source struct {
	rest string
	// file is the value of @__FILE__, or "" under -e. dir is the working directory.
	file, dir string
	// constants holds the paths that the code has given a name.
	constants map[string]string
	// depth counts the open parentheses.
	depth int
}

// leadingActivate reads up to and including a call of Pkg.activate, and returns its project.
// It gives up at the first statement whose effect it does not know.
func (s *source) leadingActivate() (project string, known bool) {
	s.constants = map[string]string{}
	for {
		s.skipSpace()
		if s.skip(";") {
			continue
		}
		var ok bool
		switch word := s.take(qualifiedName); word {
		case "Pkg.activate", "activate":
			project, ok = s.activateArguments()
			return project, ok && s.endsStatement()
		case "using", "import":
			ok = s.modules()
		case "cd":
			ok = s.changeDir()
		case "const":
			s.skipSpace()
			ok = s.assign(s.take(qualifiedName))
		default:
			ok = s.assign(word)
		}
		if !ok || !s.endsStatement() {
			return "", false
		}
	}
}

// modules reads "Pkg, Dates" or "Pkg: activate, instantiate".
func (s *source) modules() bool {
	areMembers := false
	for {
		s.skipSpace()
		name := s.take(qualifiedName)
		if name == "" || (!areMembers && !slices.Contains(plainModules, name)) {
			return false
		}
		if s.skip(":") {
			areMembers = true
		} else if !s.skip(",") {
			return true
		}
	}
}

func (s *source) changeDir() bool {
	paths, ok := s.arguments()
	if !ok || len(paths) != 1 {
		return false
	}
	dir, err := filepath.EvalSymlinks(joinPath(s.dir, paths[0]))
	s.dir = dir
	return err == nil
}

func (s *source) assign(name string) (ok bool) {
	if name == "" || strings.ContainsAny(name, ".@") || !s.skip("=") {
		return false
	}
	s.constants[name], ok = s.path()
	return ok
}

// activateArguments follows activate in Pkg's API.jl. Keywords such as temp and shared are not known.
func (s *source) activateArguments() (project string, known bool) {
	if !s.skip("(") {
		return "", false
	}
	closes := func() bool {
		s.take(quietKeyword)
		s.skipSpace()
		return s.skip(")")
	}
	if closes() {
		return "", true
	}
	path, ok := s.path()
	if !ok || !closes() {
		return "", false
	}
	// A bare name that is no directory may be that of a dependency in development.
	if _, err := os.Stat(s.abs(path)); path == "" || (err != nil && filepath.Base(path) == path) {
		return "", false
	}
	return s.abs(path), true
}

// endsStatement reports whether nothing else follows in this statement.
func (s *source) endsStatement() bool { return statementEnd.MatchString(s.rest) }

// skipSpace skips blanks, line ends and comments.
func (s *source) skipSpace() {
	for depth := 0; s.rest != ""; {
		switch {
		case strings.HasPrefix(s.rest, "#="):
			depth++
			s.rest = s.rest[2:]
		case depth > 0 && strings.HasPrefix(s.rest, "=#"):
			depth--
			s.rest = s.rest[2:]
		case depth > 0, strings.ContainsAny(s.rest[:1], " \t\r\n"):
			s.rest = s.rest[1:]
		case s.rest[0] == '#':
			_, s.rest, _ = strings.Cut(s.rest, "\n")
		default:
			return
		}
	}
}

// skip skips a token, if it is next on this line.
func (s *source) skip(token string) bool {
	rest, found := strings.CutPrefix(strings.TrimLeft(s.rest, " \t"), token)
	if found {
		s.rest = rest
	}
	return found
}

// take reads what a pattern matches at the start, which may be nothing.
func (s *source) take(pattern *regexp.Regexp) string {
	match := pattern.FindString(s.rest)
	s.rest = s.rest[len(match):]
	return match
}
