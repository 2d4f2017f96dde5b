// Package shellenv writes environment settings for shells and module systems,
// so that whatever a value holds stays text.
package shellenv

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"unicode"
)

// Op says how a value joins what a variable already holds.
type Op string

// The operations.
const (
	Set     Op = "set"
	Prepend Op = "prepend" // a directory, to a list such as PATH
	Append  Op = "append"  // a word, to a list of flags
)

// Setting is one change to the environment.
type Setting struct {
	Name  string `json:"name"`
	Op    Op     `json:"op"`
	Value string `json:"value"`
}

// Apply returns a copy of env with the settings made.
func Apply(env map[string]string, settings []Setting) map[string]string {
	changed := map[string]string{}
	maps.Copy(changed, env)
	for _, s := range settings {
		switch old := changed[s.Name]; {
		case s.Op == Prepend && old != "":
			changed[s.Name] = s.Value + string(os.PathListSeparator) + old
		case s.Op == Append && old != "":
			changed[s.Name] = old + " " + s.Value
		default:
			changed[s.Name] = s.Value
		}
	}
	return changed
}

// Check fails for a value that not every format can carry.
func (s Setting) Check() error {
	switch {
	case strings.ContainsFunc(s.Value, unicode.IsControl):
		return fmt.Errorf("%q cannot go into %s: it holds a control character", s.Value, s.Name)
	case s.Op == Prepend && strings.ContainsRune(s.Value, os.PathListSeparator):
		return fmt.Errorf("%q cannot go into %s: %q separates that list", s.Value, s.Name, os.PathListSeparator)
	}
	return nil
}

// Format is one language. In its patterns NAME is the variable and VALUE the quoted value.
type Format struct {
	Name string
	// Quote writes a string literal.
	Quote    func(string) string
	patterns map[Op]string
}

// Formats lists the languages. No pattern leaves an empty entry in a list, which would mean the working directory.
var Formats = []Format{
	{"sh", singleQuoter(`'`, `'\''`), map[Op]string{
		Set:     `export NAME=VALUE`,
		Prepend: `export NAME=VALUE"${NAME:+:$NAME}"`,
		Append:  `export NAME="${NAME:+$NAME }"VALUE`,
	}},
	// Under eval all lines run together, so each is a whole statement. An unset
	// variable is an error even in a branch that is not taken.
	{"csh", singleQuoter(`'`, `'\''`, `!`, `'\!'`), map[Op]string{
		Set:     `setenv NAME VALUE;`,
		Prepend: `if (! $?NAME) setenv NAME; if ("x${NAME}" != x) setenv NAME ":${NAME}"; setenv NAME VALUE"${NAME}";`,
		Append:  `if (! $?NAME) setenv NAME; if ("x${NAME}" != x) setenv NAME "${NAME} "; setenv NAME "${NAME}"VALUE;`,
	}},
	{"fish", singleQuoter(`\`, `\\`, `'`, `\'`), map[Op]string{
		Set:     `set -gx NAME VALUE;`,
		Prepend: `set -gx NAME VALUE (string split -n : -- "$NAME"; true);`,
		Append:  `set -gx NAME (string join -n ' ' -- "$NAME" VALUE; true);`,
	}},
	// PowerShell also ends a string at a typographic quote.
	{"powershell", singleQuoter(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛"), map[Op]string{
		Set:     `$env:NAME = VALUE`,
		Prepend: `$env:NAME = (@(VALUE, $env:NAME) | Where-Object { $_ }) -join [IO.Path]::PathSeparator`,
		Append:  `$env:NAME = (@($env:NAME, VALUE) | Where-Object { $_ }) -join ' '`,
	}},
	{"lmod", escaper(`\"`), map[Op]string{
		Set:     `setenv("NAME", VALUE)`,
		Prepend: `prepend_path("NAME", VALUE)`,
		Append:  `append_path("NAME", VALUE, " ")`,
	}},
	{"tcl", escaper(`\"$[]{}`), map[Op]string{
		Set:     `setenv NAME VALUE`,
		Prepend: `prepend-path NAME VALUE`,
		Append:  `append-path --delim " " NAME VALUE`,
	}},
}

// Lookup returns the format of that name, or nil.
func Lookup(name string) *Format {
	for i := range Formats {
		if Formats[i].Name == name {
			return &Formats[i]
		}
	}
	return nil
}

// Script returns a line for each setting.
func (f *Format) Script(settings []Setting) (string, error) {
	var script strings.Builder
	for _, s := range settings {
		if err := s.Check(); err != nil {
			return "", err
		}
		value := f.Quote(s.Value)
		if s.Op != Set {
			value = f.Entry(s.Value)
		}
		script.WriteString(strings.NewReplacer("NAME", s.Name, "VALUE", value).Replace(f.patterns[s.Op]) + "\n")
	}
	return script.String(), nil
}

// Entry quotes a value that joins a list. Lmod runs a Tcl file by translating it
// to Lua, and pastes such a value in unescaped, so for Lmod it is escaped twice.
func (f *Format) Entry(value string) string {
	if f.Name != "tcl" || !strings.ContainsAny(value, `\"`) {
		return f.Quote(value)
	}
	lua := Lookup("lmod").Quote(value)
	return fmt.Sprintf(`[if {[info exists ModuleTool] && $ModuleTool eq "Lmod"} {format %%s %s} else {format %%s %s}]`, f.Quote(lua[1:len(lua)-1]), f.Quote(value))
}

func singleQuoter(pairs ...string) func(string) string {
	return func(s string) string { return "'" + strings.NewReplacer(pairs...).Replace(s) + "'" }
}

func escaper(special string) func(string) string {
	return func(s string) string {
		quoted := []byte{'"'}
		for _, c := range []byte(s) {
			if strings.IndexByte(special, c) >= 0 {
				quoted = append(quoted, '\\')
			}
			quoted = append(quoted, c)
		}
		return string(quoted) + `"`
	}
}

// Command joins words into a command for a person to paste into sh, quoting only where it must.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case strings.ContainsFunc(word, unicode.IsControl):
			quoted[i] = "$'"
			for _, c := range []byte(word) {
				if c < ' ' || c > '~' || c == '\'' || c == '\\' {
					quoted[i] += fmt.Sprintf(`\%03o`, c)
				} else {
					quoted[i] += string(rune(c))
				}
			}
			quoted[i] += "'"
		case word == "" || strings.ContainsFunc(word, needsQuotes):
			quoted[i] = Formats[0].Quote(word)
		default:
			quoted[i] = word
		}
	}
	return strings.Join(quoted, " ")
}

func needsQuotes(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+=,", r)
}
