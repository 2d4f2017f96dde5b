package main

import (
	"io"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/completion"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
)

func completionCommand() command {
	return command{
		name:    "completion",
		args:    "bash|zsh|fish",
		least:   1,
		most:    1,
		summary: "print a completion script for a shell",
		run:     runCompletion,
	}
}

func runCompletion(c *call) error {
	shell := c.Args().First()
	if err := choice("shell", shell, completion.Shells); err != nil {
		return err
	}
	var all []completion.Command
	for _, cmd := range commands() {
		all = append(all, completionOf(cmd))
	}
	all = append(all, completion.Command{
		Name:    "help",
		Summary: "explain a command, a finding or a term",
		Args:    []completion.Values{{Words: helpTopics()}},
	})
	_, err := io.WriteString(c.out, completion.Script(shell, all))
	return err
}

func completionOf(cmd command) completion.Command {
	described := completion.Command{Name: cmd.name, Summary: cmd.summary, LastArgRepeats: cmd.most < 0}
	for _, flag := range cmd.flags {
		entry := completion.Flag{Name: flag.name, Usage: flag.usage}
		if flag.takesValue() {
			entry.Values = new(flagValues(flag))
		}
		described.Flags = append(described.Flags, entry)
	}

	for word := range strings.FieldsSeq(cmd.args) {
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
func flagValues(flag flagSpec) completion.Values {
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
