package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"
)

// commandLine is the arguments sorted by kind. urfave/cli takes every word
// after the first argument for another, so "set 12.4 --local" would lose its flag.
type commandLine struct {
	name          string
	flags, args   []string
	help, version bool
}

func arrange(table []command, words []string) (commandLine, error) {
	var line commandLine
	names := namesOf(table)
	// A flag may come before its command, and means the same wherever it is known.
	valued := func(name string) bool {
		return slices.ContainsFunc(table, func(c command) bool { return takesValue(lookup(c.flags, name)) })
	}
	for ; len(words) > 0; words = words[1:] {
		word := words[0]
		name, _, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		isFlag := len(word) > 1 && word[0] == '-'
		switch {
		case word == "--":
			line.args, words = append(line.args, words[1:]...), words[:1]
		case !isFlag && line.name == "" && word == "help":
			line.help = true
		case !isFlag && line.name == "" && word == "version":
			line.version = true
		case !isFlag && line.name == "":
			if line.name = word; !slices.Contains(names, word) {
				return commandLine{}, choice("command", word, append(names, "help"))
			}
		case !isFlag && line.name == "exec":
			line.args, words = words, words[:1] // the rest is the command's
		case !isFlag:
			line.args = append(line.args, word)
		case name == "help" || name == "h":
			line.help = true
		case line.name == "" && (name == "version" || name == "V"):
			line.version = true
		case joined || !valued(name):
			line.flags = append(line.flags, strings.TrimLeft(word, "-"))
		case len(words) == 1 || strings.HasPrefix(words[1], "--"):
			return line, usagef("--%s needs a value", name)
		default:
			line.flags, words = append(line.flags, name+"="+words[1]), words[1:]
		}
	}
	if line.help || line.version {
		return line, nil
	}
	if line.name == "" {
		line.name = table[0].name
	}
	return line, line.fit(table[slices.Index(names, line.name)])
}

// fit checks the line against its command, and gives the flags their dashes.
func (line *commandLine) fit(c command) error {
	var known []string
	for _, f := range c.flags {
		known = append(known, f.Names()[0])
	}
	for i, word := range line.flags {
		name, value, joined := strings.Cut(word, "=")
		f := lookup(c.flags, name)
		_, notBool := strconv.ParseBool(value)
		switch {
		case f == nil:
			unknown := usagef("%s has no flag --%s", c.name, name)
			if meant := nearest(name, known); meant != "" {
				return unknown.with("did you mean --" + meant + "?")
			}
			return unknown
		case takesValue(f) && value == "":
			return usagef("--%s needs a value", name)
		case !takesValue(f) && joined && notBool != nil:
			return usagef("--%s takes true or false, not %q", name, value)
		}
		line.flags[i] = "--" + word
	}
	for _, arg := range line.args {
		if c.most >= 0 && slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(arg)) {
			return usagef("unexpected argument %q: a switch takes no separate value", arg).with("write --local or --no-local, for instance")
		}
	}
	switch {
	case len(line.args) < c.least:
		return usagef("%s needs %s", c.name, c.args)
	case c.most >= 0 && len(line.args) > c.most:
		return usagef("unexpected argument %q", line.args[c.most])
	}
	return nil
}

func lookup(flags []cli.Flag, name string) cli.Flag {
	for _, f := range flags {
		if f.Names()[0] == name {
			return f
		}
	}
	return nil
}

func takesValue(f cli.Flag) bool {
	doc, ok := f.(cli.DocGenerationFlag)
	return ok && doc.TakesValue()
}
