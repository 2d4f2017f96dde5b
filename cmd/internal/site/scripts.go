package site

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
)

// The templates have @SITE@ for the quoted directory and @SETTINGS@ for the
// lines that set variables. That of activate.sh also has @NAMES@ for the
// variables that it changes, and @TOOLKITS@ for a comment on each toolkit.
//
// Appending to an unset JULIA_LOAD_PATH would drop the project and the standard
// library. An empty entry stands for those, but does not survive unloading.
// Hence each script spells out Julia's default first.
//
// The modulefiles unload another site themselves. A family would refuse the
// second in Environment Modules, and in Lmod where LMOD_AUTO_SWAP is off.
//
//go:embed templates
var templates embed.FS

// script is one generated file. The version is not in it, so a new pin leaves it alone.
type script struct {
	name string
	// format is the script's language, as shellenv names it.
	format string
	// magic is a line that must come before the stamp.
	magic   string
	comment string
	// set and unset change a variable so that unloading restores it. They take
	// its name, and set also the quoted value.
	set, unset string
}

var (
	luaScript = script{
		name:    "modulefile.lua",
		format:  "lmod",
		comment: "--",
		set:     `pushenv("%s", %s)`,
		unset:   `pushenv("%s", false)`,
	}
	tclScript = script{
		name:    "modulefile.tcl",
		format:  "tcl",
		magic:   "#%Module1.0\n",
		comment: "#",
		set:     "cudapin_set %s %s",
		unset:   "cudapin_hide %s",
	}
	shellScript = script{
		name:    "activate.sh",
		format:  "sh",
		comment: "#",
		set:     "export %s=%s",
		unset:   "unset %s",
	}
	scripts = []script{luaScript, tclScript, shellScript}
)

const (
	loadPathVariable = "JULIA_LOAD_PATH"
	toolkitComment   = "# toolkit: "
)

// render returns the script without its stamp.
func (sc script) render(s *Site, settings []shell.Setting) (string, error) {
	entry := shell.Setting{Name: loadPathVariable, Op: shell.Prepend, Value: s.Dir}
	if err := entry.Check(); err != nil {
		return "", err
	}
	template, err := templates.ReadFile("templates/" + sc.name)
	if err != nil {
		return "", err
	}

	var lines, toolkits strings.Builder
	names := []string{loadPathVariable}
	for _, setting := range settings {
		line, err := sc.line(setting)
		if err != nil {
			return "", err
		}
		lines.WriteString(line)
		if !slices.Contains(names, setting.Name) {
			names = append(names, setting.Name)
		}
	}
	for _, root := range s.Toolkits {
		toolkits.WriteString(toolkitComment + strconv.Quote(root) + "\n")
	}
	return strings.NewReplacer(
		"@SITE@", shell.Lookup(sc.format).Quote(s.Dir),
		"@SETTINGS@\n", lines.String(),
		"@NAMES@", strings.Join(names, " "),
		"@TOOLKITS@", toolkits.String(),
	).Replace(string(template)), nil
}

func (sc script) line(setting shell.Setting) (string, error) {
	format := shell.Lookup(sc.format)
	switch setting.Op {
	case shell.Set:
		return fmt.Sprintf(sc.set+"\n", setting.Name, format.Quote(setting.Value)), setting.Check()
	case shell.Unset:
		return fmt.Sprintf(sc.unset+"\n", setting.Name), nil
	}
	return format.Script([]shell.Setting{setting})
}

// stamp is the comment by which a later run knows that body is as it was written.
func (sc script) stamp(body string) string {
	return fmt.Sprintf("%s %s Checksum %.8x", sc.comment, stamp, sha256.Sum256([]byte(body)))
}

// file returns the whole content of a script with this body.
func (sc script) file(body string) string {
	return sc.magic + sc.stamp(body) + "\n" + body
}

// unedited reports whether content is just what some run wrote.
func (sc script) unedited(content string) bool {
	_, body, _ := strings.Cut(strings.TrimPrefix(content, sc.magic), "\n")
	return content == sc.file(body)
}
