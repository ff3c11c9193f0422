import { type Context, programWords } from "../../base/context.ts";
import { shellQuote } from "../../base/paths.ts";
import type { Call, Result } from "../shared/call.ts";
import { fishQuote, type Shell, shellNamed } from "../shared/shells.ts";

// Each script only asks `kitbag __complete`, so it never goes stale. A colon before each word keeps it from being read
// as a flag. The answer's first line is names, files or folders, and no script evaluates the rest.

const bash = (program: string): string =>
  `# For ~/.bashrc: eval "$(kitbag completions bash)"
_kitbag_ask() {
  if type -P kitbag >/dev/null; then command kitbag "$@"; else ${program} "$@"; fi 2>/dev/null </dev/null
}
# For bash 3.2, which has no compopt.
_kitbag_paths() {
  local path
  while IFS= read -r path; do
    [ -z "$path" ] || COMPREPLY+=("$(printf %q "$path")")
  done <<<"$(compgen "$1" -- "$2")"
}
_kitbag() {
  local kind word
  COMPREPLY=()
  {
    read -r kind
    while IFS= read -r word; do COMPREPLY+=("$word"); done
  } <<<"$(_kitbag_ask __complete bash ":\${1##*/}" ":\${COMP_LINE:0:COMP_POINT}" ":$2")"
  case $kind in
    files) compopt -o default 2>/dev/null || _kitbag_paths -f "$2" ;;
    folders) compopt -o dirnames 2>/dev/null || _kitbag_paths -d "$2" ;;
  esac
  return 0
}
complete -F _kitbag kitbag claude-profile codex-profile`;

const zsh = (program: string): string =>
  `#compdef kitbag claude-profile codex-profile
# For ~/.zshrc, after compinit: source <(kitbag completions zsh)
_kitbag_ask() {
  if (( $+commands[kitbag] )); then command kitbag "$@"; else ${program} "$@"; fi 2>/dev/null </dev/null
}
_kitbag() {
  local -a typed answer
  typed=("$service" "\${(@Q)words[2,CURRENT-1]}" "$PREFIX")
  answer=("\${(@f)$(_kitbag_ask __complete zsh ":\${^typed[@]}")}")
  case $answer[1] in
    files) _files ;;
    folders) compset -P '--*='; _files -/ ;;
    names) shift answer; _describe kitbag answer ;;
  esac
}
if [[ $funcstack[1] == _kitbag ]]; then _kitbag "$@"; else compdef _kitbag kitbag claude-profile codex-profile; fi`;

const fish = (program: string): string =>
  `# For ~/.config/fish/config.fish: kitbag completions fish | source
function __kitbag_complete --argument-names name
    set -l program ${program}
    command -q kitbag; and set program (command -s kitbag)
    set -l typed (commandline -opc)
    set -l current (commandline -ct)
    set typed[1] $name
    set -l answer ($program __complete fish :$typed ":$current" 2>/dev/null </dev/null)
    set -l flag (string match -r -- '^--[^=]+=' "$current")
    set -l path (string replace -r -- '^--[^=]+=' '' "$current")
    switch "$answer[1]"
        case files
            __fish_complete_path "$current"
        case folders
            string join \\n -- "$flag"(__fish_complete_directories "$path")
        case names
            string join \\n -- $answer[2..]
    end
end
complete -c kitbag -f -a '(__kitbag_complete kitbag)'
complete -c claude-profile -f -a '(__kitbag_complete claude-profile)'
complete -c codex-profile -f -a '(__kitbag_complete codex-profile)'`;

/** Where no `kitbag` is on PATH, as with a checkout, the script calls the program that printed it. */
function scriptFor(shell: Shell, context: Context): string {
  const words = programWords(context);
  return { bash, zsh, fish }[shell](words.map(shell === "fish" ? fishQuote : shellQuote).join(" "));
}

export function run({ context, args: [typed] }: Call): Result {
  const shell = shellNamed(typed);
  const script = scriptFor(shell, context);
  return { data: { shell, script }, lines: () => [script] };
}
