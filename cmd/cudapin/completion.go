package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/shellenv"
)

var shells = []string{"bash", "zsh", "fish"}

func completionCommand() command {
	return command{name: "completion", args: "bash|zsh|fish", least: 1, most: 1, run: runCompletion,
		summary: "print a completion script for a shell",
		about: `Examples:
  source <(cudapin completion bash)
  cudapin completion fish > ~/.config/fish/completions/cudapin.fish`}
}

// completions lists the fixed words that may follow a flag or a command.
func completions() [][2]string {
	join := func(words []string) string { return strings.Join(words, " ") }
	return [][2]string{{"--for", join(consumer.Names())}, {"--ignore", join(check.Codes())}, {"--format", join(formatNames())}, {"--only", "runtime compiler"},
		{"--forbid", "monolithic"}, {"get", join(getNames)}, {"completion", join(shells)}, {"help", join(namesOf(commands()))}}
}

func runCompletion(c *call) error {
	shell := c.Args().First()
	if err := choice("shell", shell, shells); err != nil {
		return err
	}
	switch shell {
	case "fish":
		c.printFishCompletion()
	case "zsh":
		c.printShellCompletion("#compdef cudapin\n", `${words[CURRENT]}`, `${words[CURRENT-1]}`, `"${(@)words[2,CURRENT-1]}"`,
			`if [ -n "$choices" ]; then compadd -- ${=choices}; else _files; fi`,
			`if [ "$funcstack[1]" = _cudapin ]; then _cudapin "$@"; else compdef _cudapin cudapin; fi`)
	default:
		c.printShellCompletion("", `${COMP_WORDS[COMP_CWORD]}`, `${COMP_WORDS[COMP_CWORD-1]}`, `"${COMP_WORDS[@]:1:COMP_CWORD-1}"`,
			`COMPREPLY=($(compgen -W "$choices" -- "$current"))`, `complete -o default -F _cudapin cudapin`)
	}
	return nil
}

// printShellCompletion writes one function for bash and zsh, which differ in how words come in and go out.
func (c *call) printShellCompletion(first, current, previous, earlier, offer, register string) {
	var valued []string
	var byWord, byCommand string
	for _, pair := range completions() {
		byWord += fmt.Sprintf("    %s) choices='%s' ;;\n", pair[0], pair[1])
	}
	for _, cmd := range commands() {
		flags := "--help"
		for _, f := range cmd.flags {
			name := "--" + f.Names()[0]
			if flags += " " + name; takesValue(f) && !strings.Contains(byWord, name+")") && !strings.Contains(strings.Join(valued, "|")+"|", name+"|") {
				valued = append(valued, name)
			}
		}
		byCommand += fmt.Sprintf("      %s) flags='%s'; break ;;\n", cmd.name, flags)
	}
	fmt.Fprintf(c.out, `%s_cudapin() {
  local current=%s previous=%s word flags= choices=
  for word in %s; do
    case $word in
%s    esac
  done
  case $previous in
%s    %s) ;;
    *)
      case $current in
        -*) choices=${flags:---help --version --project --json} ;;
        *) [ -n "$flags" ] || choices='%s help' ;;
      esac ;;
  esac
  %s
}
%s
`, first, current, previous, earlier, byCommand, byWord, strings.Join(valued, "|"), strings.Join(namesOf(commands()), " "), offer, register)
}

func (c *call) printFishCompletion() {
	quote := shellenv.Lookup("fish").Quote
	values := map[string]string{}
	for _, pair := range completions() {
		values[pair[0]] = pair[1]
	}
	for _, cmd := range commands() {
		c.out.printf("complete -c cudapin -n __fish_use_subcommand -f -a %s -d %s\n", cmd.name, quote(cmd.summary))
		within := "complete -c cudapin -n " + quote("__fish_seen_subcommand_from "+cmd.name)
		if words := values[cmd.name]; words != "" {
			c.out.printf("%s -f -a %s\n", within, quote(words))
		}
		for _, f := range cmd.flags {
			name, value := f.Names()[0], ""
			if words := values["--"+name]; words != "" {
				value = " -x -a " + quote(words)
			} else if takesValue(f) {
				value = " -r"
			}
			c.out.printf("%s -l %s%s -d %s\n", within, name, value, quote(strings.ReplaceAll(f.(cli.DocGenerationFlag).GetUsage(), "`", "")))
		}
	}
}
