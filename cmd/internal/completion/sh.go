package completion

import (
	"fmt"
	"strings"
)

// slotTemplate is the part that bash and zsh share. Bash passes --gpu=V100 as three words.
const slotTemplate = `# Takes the words before the cursor, and sets kind, choices and prefix for $current.
_cudapin_slot() {
  local word command= flag= position=1 slot=
  for word in "$@"; do
    [ "$word" = "=" ] && continue
    if [ -n "$flag" ]; then flag=; continue; fi
    case $word in
      @VALUED@) flag=$word ;;
      -*) ;;
      *) if [ -z "$command" ]; then command=$word; else position=$((position + 1)); fi ;;
    esac
  done

  case ${flag}:$current in
    :--*=*) slot=${current%%=*} prefix=${current%%=*}= ;;
    :-*) slot=${command}:flags ;;
    :*) slot=${command}:$position ;;
    *) slot=$flag ;;
  esac
  case ${command}:$position in
@PROGRAMS@  esac

  case $slot in
@SLOTS@  esac
  case ${kind}:$current in
    list:*,*) prefix=${current%,*}, ;;
  esac
}

`

const bashTail = `_cudapin() {
  local current=${COMP_WORDS[COMP_CWORD]} kind= choices= prefix=
  [ "$current" = = ] && current=
  _cudapin_slot "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  COMPREPLY=()
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    programs) COMPREPLY=($(compgen -c -- "$current")); compopt -o default 2>/dev/null ;;
    *) COMPREPLY=($(compgen -P "$prefix" -W "$choices" -- "${current#"$prefix"}")) ;;
  esac
  return 0
}
complete -F _cudapin cudapin
`

const zshHead = "#compdef cudapin\n\n"

// The last line lets the script be either sourced or loaded from $fpath.
const zshTail = `_cudapin() {
  local current=${words[CURRENT]} kind= choices= prefix=
  _cudapin_slot "${(@)words[2,CURRENT-1]}"
  [ -z "$prefix" ] || compset -p ${#prefix}
  case $kind in
    files) _files ;;
    programs) _command_names -e ;;
    *) compadd -- ${=choices} ;;
  esac
}
if [ "$funcstack[1]" = _cudapin ]; then _cudapin "$@"; else compdef _cudapin cudapin; fi
`

func slotFunction(commands []Command) string {
	var slots, programs strings.Builder
	add := func(pattern string, values Values) {
		fmt.Fprintf(&slots, "    %s) %s ;;\n", pattern, assignments(values))
	}

	var names []string
	for _, command := range commands {
		names = append(names, command.Name)
	}
	add(":1", Values{Words: names})
	add(":flags", Values{Words: append(dashedNames(commands[0].Flags), "--help", "--version")})

	valued := valuedFlags(commands)
	for _, flag := range valued {
		add("--"+flag.Name, *flag.Values)
	}
	for _, command := range commands {
		add(command.Name+":flags", Values{Words: append(dashedNames(command.Flags), "--help")})
		for i, values := range command.Args {
			add(command.slotPattern(i), values)
		}
	}
	// After the program's name, even a word with dashes is the program's.
	for _, name := range programCommands(commands) {
		fmt.Fprintf(&programs, "    %s:1) ;;\n    %[1]s:*) slot=%[1]s:$position prefix= ;;\n", name)
	}

	return strings.NewReplacer(
		"@VALUED@", strings.Join(dashedNames(valued), "|"),
		"@PROGRAMS@", programs.String(),
		"@SLOTS@", slots.String(),
	).Replace(slotTemplate)
}

// assignments sets the variables that say what to offer.
func assignments(values Values) string {
	choices := "choices='" + strings.Join(values.Words, " ") + "'"
	switch {
	case values.Files:
		return "kind=files"
	case values.Programs:
		return "kind=programs"
	case values.IsList:
		return "kind=list " + choices
	}
	return choices
}
