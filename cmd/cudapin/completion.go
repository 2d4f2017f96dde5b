package main

import (
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/completion"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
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
	shell := c.arg(0)
	if err := choice("shell", shell, completion.Shells); err != nil {
		return err
	}
	var all []completion.Command
	for _, cmd := range c.commands() {
		all = append(all, completionOf(cmd))
	}
	all = append(all, completion.Command{
		Name:    "help",
		Summary: "explain a command, a finding or a term",
		Args:    []completion.Values{{Words: c.helpTopics()}},
	})
	_, err := io.WriteString(c.out, completion.Script(shell, all))
	return err
}

func completionOf(cmd *cli.Command) completion.Command {
	described := completion.Command{Name: cmd.Name, Summary: cmd.Usage, LastArgRepeats: strings.Contains(cmd.ArgsUsage, "...")}
	for _, flag := range flagsOf(cmd.Flags) {
		entry := completion.Flag{Name: flag.name, Usage: flag.usage}
		if flag.value != "" {
			entry.Values = new(flagValues(flag))
		}
		described.Flags = append(described.Flags, entry)
	}

	for word := range strings.FieldsSeq(cmd.ArgsUsage) {
		switch word = strings.Trim(word, "[]."); word {
		case "FLAGS", "--":
		case "COMMAND":
			described.Args = append(described.Args, completion.Values{Programs: true}, completion.Values{Files: true})
		default:
			described.Args = append(described.Args, valuesOf(word))
		}
	}
	return described
}

// flagValues relies on the flag's name where the word for its value does not tell enough.
func flagValues(flag flagHelp) completion.Values {
	switch flag.name {
	case "driver":
		return completion.Values{} // its VERSION is not one of CUDA
	case "julia":
		return completion.Values{Words: []string{"1.10", "1.11", "1.12"}}
	case "only":
		return completion.Values{Words: onlyNames}
	case "forbid":
		return completion.Values{Words: forbiddableNames(), IsList: true}
	}
	return valuesOf(flag.value)
}

// valuesOf returns what may stand for a word of the help, such as GPU or bash|zsh|fish.
func valuesOf(word string) completion.Values {
	switch word {
	case "P", "ROOT", "DIR", "FILE", "PATH":
		return completion.Values{Files: true}
	case "VERSION", "RANGE":
		return completion.Values{Words: cudaVersions()}
	case "CODE":
		return completion.Values{Words: check.Codes(), IsList: true}
	case "GPU":
		return completion.Values{Words: cuda.GPUNames(), IsList: true}
	case "CONSUMER":
		return completion.Values{Words: consumer.Names()}
	case "FORMAT":
		return completion.Values{Words: formatNames()}
	case "TRIPLET":
		return completion.Values{Words: []string{"x86_64-linux-gnu", "aarch64-linux-gnu", "powerpc64le-linux-gnu", "x86_64-w64-mingw32"}}
	}
	if strings.Contains(word, "|") {
		return completion.Values{Words: strings.Split(word, "|")}
	}
	return completion.Values{}
}

func cudaVersions() []string {
	var versions []string
	for _, version := range release.Toolkits() {
		versions = append(versions, version.String())
	}
	return versions
}
