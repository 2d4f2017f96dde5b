package site

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/fspath"
)

// contents is what can be read back from one script.
type contents struct {
	// roots are the toolkits that activate.sh lists in its comments.
	roots []string
	// home is the toolkit's directory, or "" if the script points to none.
	home string
	// listed are the directories that a modulefile puts on search paths.
	listed []string
	env    map[string]string
}

// readScripts works out the record of a site that has none: one from the first
// release, or one whose record was deleted.
//
// Only activate.sh names the values of --toolkit, but it may be gone, or may
// have been edited and so left behind by an upgrade. A script that was never
// edited is always from the last run, and tells which toolkit is the right one.
func readScripts(dir string) (*Site, error) {
	var unedited, pending, edited []contents
	for _, sc := range []script{shellScript, luaScript, tclScript} {
		path := filepath.Join(dir, sc.name)
		text, err := readFile(path)
		if err != nil {
			return nil, err
		}
		if sc.unedited(text) {
			unedited = append(unedited, parseScript(sc, text))
			continue
		}
		if strings.Contains(text, stamp) || strings.Contains(text, toolkitComment) {
			edited = append(edited, parseScript(sc, text))
		}
		text, err = readFile(path + pendingSuffix)
		if err != nil {
			return nil, err
		}
		if strings.Contains(text, stamp) {
			pending = append(pending, parseScript(sc, text))
		}
	}

	s := &Site{Dir: dir}
	newestFirst := slices.Concat(unedited, pending, edited)
	if len(newestFirst) == 0 {
		return s, nil
	}
	last := newestFirst[0]
	if len(unedited) > 0 {
		s.Env = last.env // in an edited script they may be the admin's own lines
	}
	if last.home == "" {
		return s, nil
	}
	for _, c := range newestFirst {
		if c.home == last.home && len(c.roots) > 0 {
			s.Toolkits = c.roots
			return s, nil
		}
	}
	s.Toolkits = last.impliedRoots()
	return s, nil
}

// impliedRoots returns the toolkit's directory, and the other parts of a split toolkit.
func (c contents) impliedRoots() []string {
	roots := []string{c.home}
	// The directory that was prepended last is searched first.
	for _, dir := range slices.Backward(c.listed) {
		covered := slices.ContainsFunc(roots, func(root string) bool { return fspath.IsWithin(dir, root) })
		if !covered {
			roots = append(roots, filepath.Dir(dir))
		}
	}
	return roots
}

func parseScript(sc script, text string) contents {
	// These match a line that sets a variable, with the command, the name and the
	// quoted value. Where a Tcl line has several strings, the last is the plain one.
	line := regexp.MustCompile(`^(setenv|pushenv|cudapin_set|prepend.path)[( ]"?(\w+)"?,? (?:\[.* )?"((?:[^"\\]|\\.)*)"[)}\]]*$`)
	escape := regexp.MustCompile(`\\(.)`)
	if sc == shellScript {
		line = regexp.MustCompile(`^(export) (\w+)='(.*)'$`)
		escape = regexp.MustCompile(`'\\(')'`)
	}

	c := contents{env: map[string]string{}}
	for text := range strings.Lines(text) {
		text = strings.TrimSpace(text)
		if quoted, ok := strings.CutPrefix(text, toolkitComment); ok {
			if root, err := strconv.Unquote(quoted); err == nil {
				c.roots = append(c.roots, root)
			}
		}
		match := line.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		command, name := match[1], match[2]
		value := escape.ReplaceAllString(match[3], "$1")
		if strings.HasPrefix(command, "prepend") {
			c.listed = append(c.listed, value)
		} else if CheckVariable(name, value) == nil {
			c.env[name] = value
		}
	}
	c.takeHome()
	return c
}

func homeVariables() []string { return []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"} }

// takeHome moves the toolkit's variables out of env. A toolkit sets all three:
// one alone is from --env, or is the admin's own line.
func (c *contents) takeHome() {
	names := homeVariables()
	if slices.ContainsFunc(names, func(name string) bool { return c.env[name] == "" }) {
		if len(c.roots) > 0 {
			c.home = c.roots[0] // Debian's toolkit sets none
		}
		return
	}
	c.home = c.env["CUDA_ROOT"]
	for _, name := range names {
		delete(c.env, name)
	}
}
