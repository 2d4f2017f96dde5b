// Package site writes the modulefiles and the script that put a site's
// directory on Julia's load path.
package site

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shellenv"
)

// script is one generated file. The version is not in it, so a new pin leaves it alone.
type script struct {
	name, format string
	first        string // a line that must come before the stamp
	comment      string
	// body has SITE for the quoted directory and SETTINGS for the toolkit's variables.
	body string
}

// Appending to an unset JULIA_LOAD_PATH would drop the project and the standard
// library, and an empty entry, which stands for those, does not survive unloading.
// Hence each script spells out Julia's default first.
var scripts = []script{
	{"modulefile.lua", "lmod", "", "--", `whatis("The site's CUDA preferences for Julia")
if mode() == "load" and (os.getenv("JULIA_LOAD_PATH") or "") == "" then
  setenv("JULIA_LOAD_PATH", "@:@v#.#:@stdlib")
end
append_path("JULIA_LOAD_PATH", SITE)
SETTINGS`},
	{"modulefile.tcl", "tcl", "#%Module1.0\n", "#", `module-whatis "The site's CUDA preferences for Julia"
if {[module-info mode load] && (![info exists env(JULIA_LOAD_PATH)] || $env(JULIA_LOAD_PATH) eq "")} {
  setenv JULIA_LOAD_PATH {@:@v#.#:@stdlib}
}
append-path JULIA_LOAD_PATH SITE
SETTINGS`},
	{activateName, "sh", "", "#", `# Source this file. cudapin_deactivate then puts the variables back as they were.
ROOTSif command -v cudapin_deactivate >/dev/null 2>&1; then cudapin_deactivate; fi
for _cudapin_name in NAMES; do
  eval "_cudapin_had_$_cudapin_name=\${$_cudapin_name+yes} _cudapin_old_$_cudapin_name=\${$_cudapin_name-}"
done
unset _cudapin_name
# An empty load path hides the standard library, so it comes back as unset.
[ -n "${JULIA_LOAD_PATH-}" ] || _cudapin_had_JULIA_LOAD_PATH=
cudapin_deactivate() {
  for _cudapin_name in NAMES; do
    eval "if [ -n \"\$_cudapin_had_$_cudapin_name\" ]; then $_cudapin_name=\$_cudapin_old_$_cudapin_name; else unset $_cudapin_name; fi"
    unset "_cudapin_had_$_cudapin_name" "_cudapin_old_$_cudapin_name"
  done
  unset _cudapin_name
  unset -f cudapin_deactivate
}
case ":${JULIA_LOAD_PATH-}:" in
  *:SITE:*) ;;
  *) export JULIA_LOAD_PATH="${JULIA_LOAD_PATH:-@:@v#.#:@stdlib}":SITE ;;
esac
SETTINGS`},
}

const (
	activateName = "activate.sh"
	rootLabel    = "# toolkit: "
)

// Site is a directory and what its scripts are to carry.
type Site struct {
	Dir string
	// Roots are the values of --toolkit, kept for the next run, and Settings lead to that toolkit.
	Roots    []string
	Settings []shellenv.Setting
}

func (s *Site) render(sc script) (string, error) {
	if err := (shellenv.Setting{Name: "JULIA_LOAD_PATH", Op: shellenv.Prepend, Value: s.Dir}).Check(); err != nil {
		return "", err
	}
	format := shellenv.Lookup(sc.format)
	settings, err := format.Script(s.Settings)
	names, roots := []string{"JULIA_LOAD_PATH"}, ""
	for _, setting := range s.Settings {
		if !slices.Contains(names, setting.Name) {
			names = append(names, setting.Name)
		}
	}
	for _, root := range s.Roots {
		roots += fmt.Sprintln(rootLabel + strconv.Quote(root))
	}
	return strings.NewReplacer("SITE", format.Entry(s.Dir), "SETTINGS", settings, "NAMES", strings.Join(names, " "), "ROOTS", roots).Replace(sc.body), err
}
