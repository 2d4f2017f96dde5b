package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// commandLine is the arguments sorted by kind. urfave/cli stops reading flags
// at the first argument, so without this "set 12.4 --local" would lose its flag.
type commandLine struct {
	// name is the command, or the topic of the help. It is "" if none was given.
	name string
	// flags holds --NAME or --NAME=VALUE.
	flags        []string
	args         []string
	wantsHelp    bool
	wantsVersion bool
}

func sortWords(table []command, words []string) (commandLine, error) {
	var line commandLine
	for len(words) > 0 {
		word, rest := words[0], words[1:]
		isFlag := len(word) > 1 && word[0] == '-'
		var err error
		switch {
		case word == "--":
			line.args = append(line.args, rest...)
			rest = nil
		case isFlag:
			rest, err = line.addFlag(table, strings.TrimLeft(word, "-"), rest)
		case line.name == "":
			err = line.addName(table, word)
		case line.name == "exec":
			// From the program on, every word is the program's.
			line.args = words
			rest = nil
		default:
			line.args = append(line.args, word)
		}
		if err != nil {
			return line, err
		}
		words = rest
	}
	return line, nil
}

// addName takes the first word that is no flag.
func (line *commandLine) addName(table []command, word string) error {
	switch {
	case word == "help":
		line.wantsHelp = true
	case word == "version":
		line.wantsVersion = true
	case findCommand(table, word) != nil || line.wantsHelp:
		line.name = word
	case slices.Contains(check.Codes(), word):
		return usagef("%s is a finding, not a command", word).with("see cudapin help " + word)
	default:
		return choice("command", word, append(namesOf(table), "help"))
	}
	return nil
}

// addFlag takes a flag, with its value if that is the next word. It returns the words that are left.
func (line *commandLine) addFlag(table []command, flag string, next []string) (rest []string, err error) {
	name, _, hasValue := strings.Cut(flag, "=")
	// A flag may come before its command, and takes a value in all commands or in none.
	needsValue := slices.ContainsFunc(table, func(c command) bool {
		flag := lookup(c.flags, name)
		return flag != nil && flag.takesValue()
	})
	switch {
	case name == "help" || name == "h":
		line.wantsHelp = true
	case line.name == "" && (name == "version" || name == "V"):
		line.wantsVersion = true
	case hasValue || !needsValue:
		line.flags = append(line.flags, "--"+flag)
	case len(next) == 0 || strings.HasPrefix(next[0], "--"):
		return nil, usagef("--%s needs a value", name)
	default:
		line.flags = append(line.flags, "--"+name+"="+next[0])
		return next[1:], nil
	}
	return next, nil
}

// validate checks the flags and the number of arguments against a command.
func (line *commandLine) validate(c command) error {
	for _, flag := range line.flags {
		if err := validateFlag(c, flag); err != nil {
			return err
		}
	}
	isBounded := c.most >= 0
	for _, arg := range line.args {
		if isBounded && slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(arg)) {
			return usagef("unexpected argument %q: a flag such as --local takes no value", arg).with("write --local or --no-local, for instance")
		}
	}
	switch {
	case len(line.args) < c.least:
		return usagef("%s needs %s", c.name, c.args)
	case isBounded && len(line.args) > c.most:
		return usagef("unexpected argument %q", line.args[c.most])
	}
	return nil
}

func validateFlag(c command, word string) error {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(word, "--"), "=")
	flag := lookup(c.flags, name)
	switch {
	case flag == nil:
		return unknownFlag(c, name)
	case flag.takesValue() && value == "":
		return usagef("--%s needs a value", name)
	case !flag.takesValue() && hasValue:
		if _, err := strconv.ParseBool(value); err != nil {
			return usagef("--%s takes true or false, not %q", name, value)
		}
	}
	return nil
}

func unknownFlag(c command, name string) error {
	var names []string
	for _, flag := range c.flags {
		names = append(names, flag.name)
	}
	unknown := usagef("%s has no flag --%s", c.name, name)
	if meant := wording.Nearest(name, names); meant != "" {
		return unknown.with("did you mean --" + meant + "?")
	}
	return unknown
}

// lookup returns the flag of a name, or nil.
func lookup(flags []flagSpec, name string) *flagSpec {
	if i := slices.IndexFunc(flags, func(f flagSpec) bool { return f.name == name }); i >= 0 {
		return &flags[i]
	}
	return nil
}
