package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/wording"
)

// commandLine is the words sorted by kind. urfave/cli stops reading flags
// at the first argument, so without this "set 12.4 --local" would lose its flag.
type commandLine struct {
	// name is the command, or "" if none was given.
	name string
	// flags holds --NAME or --NAME=VALUE.
	flags []string
	args  []string
}

func sortWords(commands []*cli.Command, words []string) (line commandLine) {
	for i := 0; i < len(words); i++ {
		word, rest := words[i], words[i+1:]
		name := strings.TrimLeft(word, "-")
		isFlag := len(word) > 1 && word[0] == '-'
		switch {
		case word == "--":
			line.args = append(line.args, rest...)
			return line
		case isFlag && len(rest) > 0 && !strings.HasPrefix(rest[0], "--") && line.takesValue(commands, name, rest):
			line.flags = append(line.flags, "--"+name+"="+rest[0])
			i++
		case isFlag:
			line.flags = append(line.flags, "--"+name)
		case line.name == "":
			line.name = word
		case line.name == "exec":
			// From the program on, every word is the program's.
			line.args = words[i:]
			return line
		default:
			line.args = append(line.args, word)
		}
	}
	return line
}

// takesValue asks every command, since a flag may come before its own. It takes a value in all of them or in none.
// exec must not start a word that was meant as a value, as in "--require-gpu true -- julia", or that follows a mistyped flag.
func (line commandLine) takesValue(commands []*cli.Command, name string, rest []string) bool {
	programIsLater := line.name == "exec" && slices.Contains(rest, "--") && strings.HasPrefix(rest[1], "--")
	for _, command := range commands {
		if flag := lookup(command.Flags, name); flag != nil {
			return flag.TakesValue() || (programIsLater && isYesOrNo(rest[0]))
		}
	}
	return programIsLater && !strings.Contains(name, "=") && !strings.HasPrefix(rest[0], "-")
}

func isYesOrNo(word string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(word))
}

// flagsNamed returns those of the flags that have one of some names.
func (line commandLine) flagsNamed(names ...string) (found []string) {
	for _, word := range line.flags {
		if name, _, _ := strings.Cut(word[2:], "="); slices.Contains(names, name) {
			found = append(found, word)
		}
	}
	return found
}

// arg returns an argument, or "" if there are fewer.
func (line commandLine) arg(i int) string {
	if i < len(line.args) {
		return line.args[i]
	}
	return ""
}

// resolved turns --help and --version into commands, and gives the default one.
func (line commandLine) resolved() commandLine {
	switch {
	case line.name == "help":
		return commandLine{name: "help", args: line.args}
	case line.flagsNamed("help", "h") != nil:
		return commandLine{name: "help", args: strings.Fields(line.name)}
	case line.name == "" && line.flagsNamed("version", "V") != nil:
		return commandLine{name: "version"}
	}
	line.name = cmp.Or(line.name, "status")
	return line
}

// otherToolsWords has commands that people know from other tools, each with ours.
var otherToolsWords = map[string]string{"install": "sync", "run": "exec", "pin": "set", "doctor": "check"}

func unknownCommand(commands []*cli.Command, word string) error {
	switch {
	case otherToolsWords[word] != "":
		return usagef("unknown command %q", word).with("that is cudapin " + otherToolsWords[word])
	case slices.Contains(check.Codes(), word):
		return usagef("%s is a finding, not a command", word).with("see cudapin help " + word)
	}
	return choice("command", word, append(namesOf(commands), "help", "version"))
}

// checkFlagWords gives better errors than the parser, which would also take an empty value, as from an unset variable.
func (line commandLine) checkFlagWords(command *cli.Command) error {
	for _, word := range line.flags {
		name, value, _ := strings.Cut(word[2:], "=")
		switch flag := lookup(command.Flags, name); {
		case flag == nil:
			unknown := usagef("%s has no flag --%s", command.Name, name)
			if meant := wording.Nearest(name, flagNames(command)); meant != "" {
				return unknown.with("did you mean --" + meant + "?")
			}
			return unknown
		case flag.TakesValue() && value == "":
			return usagef("--%s needs a value", name)
		case strings.HasPrefix(name, "no-") && !flag.TakesValue() && line.flagsNamed(name[len("no-"):]) != nil:
			return usagef("--%s and --%s contradict each other", name[len("no-"):], name)
		}
	}
	return nil
}

func flagNames(command *cli.Command) (names []string) {
	for _, flag := range command.Flags {
		names = append(names, flag.Names()...)
	}
	return names
}

// noLimit is the most arguments of a command that takes any number.
const noLimit = 1 << 30

// action returns that of a command which takes from least to most arguments.
func (c *call) action(run func(*call) error, least, most int) cli.ActionFunc {
	return func(ctx *cli.Context) error {
		for _, arg := range c.args {
			if most != noLimit && isYesOrNo(arg) {
				return usagef("unexpected argument %q: a flag such as --local takes no value", arg).with("write --local or --no-local, for instance")
			}
		}
		switch {
		case len(c.args) < least:
			return usagef("%s needs %s", c.name, ctx.Command.ArgsUsage)
		case len(c.args) > most:
			return usagef("unexpected argument %q", c.args[most])
		}
		c.noteIfSlow()
		return run(c)
	}
}
