package completion

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/cmd/internal/shell"
)

const fishHead = `# Succeeds if the slot at the cursor, such as set:1, matches a pattern.
function __cudapin_at
    set -l command ''
    set -l position 1
    set -l is_value 0
    for word in (commandline -opc)[2..-1]
        if test $is_value = 1
            set is_value 0
        else if contains -- $word @VALUED@
            set is_value 1
        else if string match -q -- '-*' $word
            continue
        else if test -z "$command"
            set command $word
        else
            set position (math $position + 1)
        end
    end
    string match -q -- $argv[1] "$command:$position"
end

# Offers each word after what has been typed up to the last comma.
function __cudapin_list
    set -l typed (commandline -ct | string replace -r -- '^--[^=]*=' '' | string replace -r -- '[^,]*$' '')
    printf '%s\n' "$typed"$argv
end

complete -c cudapin -f
complete -c cudapin -l help -d 'print the help'
complete -c cudapin -n '__cudapin_at :1' -l version -d 'print the version'
`

func fishScript(commands []Command) string {
	quote := shell.Lookup("fish").Quote
	var script strings.Builder
	add := func(slot string, options ...string) {
		condition := quote(`__cudapin_at "` + slot + `"`)
		fmt.Fprintf(&script, "complete -c cudapin -n %s %s\n", condition, strings.Join(options, " "))
	}
	addFlags := func(slot string, flags []Flag) {
		for _, flag := range flags {
			options := []string{"-l", flag.Name, "-d", quote(flag.Usage)}
			if flag.Values != nil {
				options = append(options, "-r", fishOptions(*flag.Values))
			}
			add(slot, options...)
		}
	}

	valued := strings.Join(dashedNames(valuedFlags(commands)), " ")
	script.WriteString(strings.Replace(fishHead, "@VALUED@", valued, 1))
	addFlags(":1", commands[0].Flags)
	for _, command := range commands {
		add(":1", "-a", command.Name, "-d", quote(command.Summary))
		flagSlot := command.Name + ":*"
		if slices.Contains(programCommands(commands), command.Name) {
			flagSlot = command.Name + ":1"
		}
		addFlags(flagSlot, command.Flags)
		for i, values := range command.Args {
			add(command.slotPattern(i), fishOptions(values))
		}
	}
	return script.String()
}

// fishOptions returns the options of "complete" that offer some values.
func fishOptions(values Values) string {
	words := strings.Join(values.Words, " ")
	switch {
	case values.Files:
		return "-F"
	case values.Programs:
		return "-f -a '(__fish_complete_command)'"
	case values.IsList:
		return "-f -a '(__cudapin_list " + words + ")'"
	}
	return "-f -a '" + words + "'"
}
