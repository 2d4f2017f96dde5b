package shell

import (
	"fmt"
	"regexp"
	"strings"
)

// Format is the language of one shell or module system.
type Format struct {
	Name string
	// Quote writes a string literal.
	Quote func(string) string
	// patterns has a line for each operation, in which NAME is the variable and VALUE the quoted value.
	patterns map[Op]string
}

// Formats lists the languages. No pattern leaves an empty entry in a list, which would mean the working directory.
var Formats = []Format{
	{
		Name:  "sh",
		Quote: quoteForSh,
		patterns: map[Op]string{
			Set:     `export NAME=VALUE`,
			Prepend: `export NAME=VALUE"${NAME:+:$NAME}"`,
			Append:  `export NAME="${NAME:+$NAME }"VALUE`,
			Unset:   `unset NAME`,
		},
	},
	{
		Name:  "csh",
		Quote: singleQuoter(`'`, `'\''`, `!`, `'\!'`),
		// Under eval all lines run together, so each is a whole statement. An unset
		// variable is an error even in a branch that is not taken.
		patterns: map[Op]string{
			Set:     `setenv NAME VALUE;`,
			Prepend: `if (! $?NAME) setenv NAME; if ("x${NAME}" != x) setenv NAME ":${NAME}"; setenv NAME VALUE"${NAME}";`,
			Append:  `if (! $?NAME) setenv NAME; if ("x${NAME}" != x) setenv NAME "${NAME} "; setenv NAME "${NAME}"VALUE;`,
			Unset:   `unsetenv NAME;`,
		},
	},
	{
		Name:  "fish",
		Quote: singleQuoter(`\`, `\\`, `'`, `\'`),
		patterns: map[Op]string{
			Set:     `set -gx NAME VALUE;`,
			Prepend: `set -gx NAME VALUE (string split -n : -- "$NAME"; true);`,
			Append:  `set -gx NAME (string join -n ' ' -- "$NAME" VALUE; true);`,
			Unset:   `set -eg NAME; true;`,
		},
	},
	{
		Name: "powershell",
		// PowerShell also ends a string at a typographic quote.
		Quote: singleQuoter(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛"),
		patterns: map[Op]string{
			Set:     `$env:NAME = VALUE`,
			Prepend: `$env:NAME = (@(VALUE, $env:NAME) | Where-Object { $_ }) -join [IO.Path]::PathSeparator`,
			Append:  `$env:NAME = (@($env:NAME, VALUE) | Where-Object { $_ }) -join ' '`,
			Unset:   `$env:NAME = $null`,
		},
	},
	{
		Name:  "lmod",
		Quote: quoteForLua,
		patterns: map[Op]string{
			Set:     `setenv("NAME", VALUE)`,
			Prepend: `prepend_path("NAME", VALUE)`,
			Append:  `append_path("NAME", VALUE, " ")`,
			Unset:   `unsetenv("NAME")`,
		},
	},
	{
		Name:  "tcl",
		Quote: doubleQuoter(`\"$[]{}`),
		patterns: map[Op]string{
			Set:     `setenv NAME VALUE`,
			Prepend: `prepend-path NAME VALUE`,
			Append:  `append-path --delim " " NAME VALUE`,
			Unset:   `unsetenv NAME`,
		},
	},
}

var (
	quoteForSh  = singleQuoter(`'`, `'\''`)
	quoteForLua = doubleQuoter(`\"`)
)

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
		quote := f.entry
		if s.Op == Set {
			quote = f.Quote
		}
		replacer := strings.NewReplacer("NAME", s.Name, "VALUE", quote(s.Value))
		script.WriteString(replacer.Replace(f.patterns[s.Op]) + "\n")
	}
	return script.String(), nil
}

// entry quotes a value that joins a list. Lmod runs a Tcl file by translating it
// to Lua, and pastes such a value in unescaped, so for Lmod it is escaped twice.
func (f *Format) entry(value string) string {
	if f.Name != "tcl" || !strings.ContainsAny(value, `\"`) {
		return f.Quote(value)
	}
	literal := quoteForLua(value)
	escaped := literal[1 : len(literal)-1]
	const choice = `[if {[info exists ModuleTool] && $ModuleTool eq "Lmod"} {format %%s %s} else {format %%s %s}]`
	return fmt.Sprintf(choice, f.Quote(escaped), f.Quote(value))
}

// singleQuoter returns a function that puts text in single quotes, after
// replacing the first of each pair with the second.
func singleQuoter(pairs ...string) func(string) string {
	return func(text string) string {
		return "'" + strings.NewReplacer(pairs...).Replace(text) + "'"
	}
}

// doubleQuoter returns a function that puts text in double quotes, with a
// backslash before each special character.
func doubleQuoter(special string) func(string) string {
	pattern := regexp.MustCompile("[" + regexp.QuoteMeta(special) + "]")
	return func(text string) string { return `"` + pattern.ReplaceAllString(text, `\$0`) + `"` }
}
