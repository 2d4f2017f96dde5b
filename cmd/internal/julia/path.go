package julia

import (
	"cmp"
	"path/filepath"
	"strings"
)

const longestPath = 4096

// path evaluates the expressions with which scripts spell a path: strings, @__DIR__,
// @__FILE__, pwd, joinpath, dirname, abspath, normpath, and * between them.
func (s *source) path() (path string, ok bool) {
	for more := true; more; more = s.skip("*") {
		piece, ok := s.piece()
		if !ok || len(path)+len(piece) > longestPath {
			return "", false
		}
		path += piece
	}
	return path, true
}

func (s *source) piece() (string, bool) {
	s.skipSpace()
	if s.skip(`"`) {
		return s.text()
	}
	name := s.take(qualifiedName)
	if value, isConstant := s.constants[name]; isConstant {
		return value, true
	}
	if name == "@__DIR__" || name == "@__FILE__" {
		s.skip("()")
		if name == "@__FILE__" {
			return s.file, s.file != ""
		}
		if s.file == "" {
			return s.dir, true
		}
		return filepath.Dir(s.file), true
	}
	arguments, ok := s.arguments()
	if !ok {
		return "", false
	}
	return s.call(name, arguments)
}

// call applies a function of Base. The name is "" for plain parentheses.
func (s *source) call(name string, arguments []string) (string, bool) {
	joined := joinPath(arguments...)
	switch {
	case len(arguments) == 0:
		return s.dir, name == "pwd"
	case name == "joinpath", name == "" && len(arguments) == 1:
		return joined, true
	case name == "dirname" && len(arguments) == 1:
		dir, _ := filepath.Split(joined)
		return cmp.Or(strings.TrimRight(dir, `/\`), dir), true
	case name == "abspath":
		return normPath(joinPath(s.dir, joined)), true
	case name == "normpath":
		return normPath(joined), true
	}
	return "", false
}

// arguments reads a list of paths in parentheses.
func (s *source) arguments() (paths []string, ok bool) {
	const most = 32 // arguments, and levels
	s.depth++
	defer func() { s.depth-- }()
	if s.depth > most || !s.skip("(") {
		return nil, false
	}
	for s.skipSpace(); !s.skip(")"); s.skipSpace() {
		path, ok := s.path()
		if !ok || len(paths) == most {
			return nil, false
		}
		paths = append(paths, path)
		s.skip(",")
	}
	return paths, true
}

// text reads the rest of a string. It knows $(...) and $name, but no escapes.
func (s *source) text() (text string, ok bool) {
	for len(text) < longestPath {
		end := strings.IndexAny(s.rest, `"$\`)
		if end < 0 || s.rest[end] == '\\' {
			break
		}
		text += s.rest[:end]
		isLast := s.rest[end] == '"'
		s.rest = s.rest[end+1:]
		if isLast {
			return text, true
		}
		value, ok := s.interpolation()
		if !ok {
			break
		}
		text += value
	}
	return "", false
}

func (s *source) interpolation() (value string, ok bool) {
	if strings.HasPrefix(s.rest, "(") {
		return s.piece()
	}
	value, ok = s.constants[s.take(plainName)]
	return value, ok
}

func (s *source) abs(path string) string { return filepath.Clean(joinPath(s.dir, path)) }

// joinPath is Julia's joinpath, which cleans nothing, and in which an absolute path starts afresh.
func joinPath(paths ...string) string {
	joined := ""
	for _, path := range paths {
		if joined == "" || filepath.IsAbs(path) {
			joined = path
		} else {
			joined = strings.TrimSuffix(joined, "/") + "/" + path
		}
	}
	return joined
}

// normPath is Julia's normpath. It leaves a slash after what is spelt as a directory, and dirname then drops only that.
func normPath(path string) string {
	clean := filepath.Clean(path)
	_, last := filepath.Split(path)
	endsInDots := clean == "." || filepath.Base(clean) == ".."
	if (last == "" || last == "." || last == "..") && !endsInDots {
		return joinPath(clean, "")
	}
	return clean
}
