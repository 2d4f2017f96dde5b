package main

import (
	"embed"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

// Each shell's script asks the hidden command "complete" what may stand at the cursor. urfave/cli's own knows no values of flags.

//go:embed completion
var completionScripts embed.FS

// The answers that leave the work to the shell.
var (
	anyFile    = []string{":files"}
	anyProgram = []string{":programs"}
)

func (c *call) completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		ArgsUsage: "bash|zsh|fish",
		Usage:     "print a completion script for a shell",
		Action:    c.action(runCompletion, 1, 1),
	}
}

func runCompletion(c *call) error {
	if err := choice("shell", c.arg(0), strings.Split(c.command.ArgsUsage, "|")); err != nil {
		return err
	}
	script, _ := completionScripts.ReadFile("completion/" + c.arg(0))
	_, err := c.out.Write(script)
	return err
}

// runComplete takes the words up to the cursor, and prints an offer on each line. A tab parts it from its description.
func runComplete(c *call) error {
	before, current := c.args[:len(c.args)-1], c.args[len(c.args)-1]
	// Commas join several words.
	listed := current[:strings.LastIndex(current, ",")+1]
	for _, offer := range c.offers(before, strings.HasPrefix(current, "-")) {
		if offer[0] == ':' {
			listed, current = "", ""
		}
		if strings.HasPrefix(listed+offer, current) {
			_, _ = c.out.Write([]byte(listed + offer + "\n"))
		}
	}
	return nil
}

func (c *call) offers(before []string, startsWithDash bool) (offers []string) {
	const cursor = "\x00"
	line := sortWords(c.commands(), append(slices.Clone(before), cursor))
	command := c.statusCommand()
	if i := slices.Index(namesOf(c.commands()), line.name); i >= 0 {
		command = c.commands()[i]
	}
	isProgramsWord := line.name == "exec" && len(line.args) > 1

	for _, flag := range flagsOf(command.Flags) {
		if slices.Contains(line.flags, "--"+flag.name+"="+cursor) {
			return flagValues(flag)
		}
		offers = append(offers, "--"+flag.name+"\t"+flag.usage)
	}
	switch slots := strings.Fields(strings.NewReplacer("[FLAGS]", "", "--", "").Replace(command.ArgsUsage)); {
	case isProgramsWord:
		return anyFile
	case startsWithDash:
		return append(offers, "--help")
	case line.name == cursor:
		offers = []string{"help"}
		for _, command := range c.commands() {
			offers = append(offers, command.Name+"\t"+command.Usage)
		}
		return offers
	case line.name == "help":
		return c.helpTopics()
	case line.args == nil || len(slots) == 0:
		return nil
	case len(line.args) <= len(slots) || strings.Contains(command.ArgsUsage, "..."):
		return valuesOf(strings.Trim(slots[min(len(line.args), len(slots))-1], "[]."))
	}
	return nil
}

// flagValues relies on the flag's name where the word for its value does not tell enough.
func flagValues(flag flagHelp) []string {
	switch flag.name {
	case "driver":
		return nil // its VERSION is not one of CUDA
	case "julia":
		return []string{"1.10", "1.11", "1.12", "1.13"}
	case "only":
		return onlyNames
	case "forbid":
		return forbiddableNames()
	}
	return valuesOf(flag.value)
}

// valuesOf returns what may stand for a word of the help, such as GPU or bash|zsh|fish.
func valuesOf(word string) (values []string) {
	switch word {
	case "P", "ROOT", "DIR", "FILE", "PATH":
		return anyFile
	case "COMMAND":
		return anyProgram
	case "VERSION", "RANGE":
		for _, version := range release.Toolkits() {
			values = append(values, version.String())
		}
	case "CODE":
		return check.Codes()
	case "GPU":
		return cuda.GPUNames()
	case "CONSUMER":
		return consumer.Names()
	case "FORMAT":
		return formatNames()
	case "TRIPLET", "PLATFORM":
		return []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu", "x86_64-w64-mingw32"}
	}
	if strings.Contains(word, "|") {
		return strings.Split(word, "|")
	}
	return values
}
