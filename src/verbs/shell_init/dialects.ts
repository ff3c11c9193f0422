// The start-up script for each shell. It takes on the aliases when it runs, and once more at the first prompt, because
// Claude's installer appends its alias to the end of the start-up file. kitbag starts only if an alias may be a client's.
import { shellQuote } from "../../base/paths.ts";
import { CLIENT_IDS } from "../../kit/names.ts";
import { fishQuote, type Shell } from "../shared/shells.ts";
import { type Alias, KITBAG_FUNCTION } from "./aliases.ts";
import { commandsIn, unquoted } from "./words.ts";

interface Dialect {
  quote(word: string): string;
  /** `program` is the quoted command that runs kitbag. */
  script(program: string): string;
  /** Reads the listing that the script sends to `shell-init --aliases`. */
  aliasesIn(listing: string): Alias[];
  define(alias: Alias): string;
}

const launch = (id: string): string => `${KITBAG_FUNCTION} launch --client ${id} --plain --`;

/** With the keyword `function`, an alias of the same name is not expanded in a definition. */
function posixScript(shell: Shell, program: string, list: string, atFirstPrompt: string): string {
  const mayBeClients = CLIENT_IDS.flatMap((id) => [`*/${id}*`, `*" ${id}="*`]).join(" | ");
  return `# For ~/.${shell}rc: eval "$(kitbag shell-init ${shell})"
${CLIENT_IDS.map((id) => `function ${id} {\n  ${launch(id)} "$@"\n}`).join("\n")}
function ${KITBAG_FUNCTION} {
  ${program} "$@"
}
function __kitbag_aliases {
  local listing="$(${list})"
  [ "$listing" = "\${__kitbag_seen-}" ] && return 0
  case $listing in ${mayBeClients})
    eval "$(printf '%s\\n' "$listing" | ${KITBAG_FUNCTION} shell-init ${shell} --aliases)"
    listing="$(${list})"
  esac
  __kitbag_seen=$listing
}
function __kitbag_prompt {
  local code=$?
  [ -n "\${__kitbag_prompted-}" ] || __kitbag_aliases
  __kitbag_prompted=1
  return $code
}
__kitbag_prompted=
__kitbag_aliases
${atFirstPrompt}`;
}

const POSIX = {
  quote: shellQuote,
  aliasesIn: (listing: string): Alias[] =>
    commandsIn(listing).flatMap(([_alias, definition]) => {
      // zsh spells a control character as $'…', which is not read here.
      const [, name, text] = /^([\w.:+-]+)=(?!\$')(.*)$/s.exec(definition?.text ?? "") ?? [];
      return name && text ? { name, text: unquoted(text) } : [];
    }),
  define: ({ name, text }: Alias): string => `alias ${name}=${shellQuote(text)}`,
};

// Other tools export PROMPT_COMMAND, and a shell that inherits it has none of these functions.
const BASH_PROMPT = `case \${PROMPT_COMMAND-} in *__kitbag_prompt*) ;; *)
  PROMPT_COMMAND="\\\${__kitbag_seen+__kitbag_prompt}\${PROMPT_COMMAND:+
$PROMPT_COMMAND}"
esac
__kitbag_seen=\${__kitbag_seen-}`;

const ZSH_PROMPT = "autoload -Uz add-zsh-hook && add-zsh-hook precmd __kitbag_prompt";

/** In fish an alias is a function, so it must be read before ours replaces it. Asking for others would load their files. */
function fishScript(program: string): string {
  const ids = CLIENT_IDS.join(" ");
  return `# For ~/.config/fish/config.fish: kitbag shell-init fish | source
function ${KITBAG_FUNCTION}
    ${program} $argv
end
function __kitbag_aliases
    set -l files $fish_function_path/*.fish
    set -l in_files (string replace -r '.*/(.*)[.]fish$' '$1' -- $files "")
    set -l listing
    for name in (functions --names)
        contains -- $name ${ids}; or not contains -- $name $in_files; or continue
        set -l definition (functions -- $name | string collect)
        string match -qr -- '--description .?alias' $definition; or continue
        string match -qr -- '${CLIENT_IDS.join("|")}' $definition; and set -a listing $definition
    end
    set -q listing[1]; and printf '%s\\n' $listing | ${KITBAG_FUNCTION} shell-init fish --aliases
end
function __kitbag_prompt --on-event fish_prompt
    functions --erase __kitbag_prompt
    __kitbag_aliases | source
end
set -l __kitbag_own (__kitbag_aliases)
${
    CLIENT_IDS.map((id) =>
      `if not functions ${id} | string match -q -- '*${KITBAG_FUNCTION} launch*'
    function ${id}
        ${launch(id)} $argv
    end
end`
    ).join("\n")
  }
printf '%s\\n' $__kitbag_own | source`;
}

export const DIALECTS: Record<Shell, Dialect> = {
  bash: { ...POSIX, script: (program) => posixScript("bash", program, "alias -p", BASH_PROMPT) },
  zsh: { ...POSIX, script: (program) => posixScript("zsh", program, "alias -L", ZSH_PROMPT) },
  fish: {
    quote: fishQuote,
    script: fishScript,
    aliasesIn: (listing) =>
      [...listing.matchAll(/^function ([\w.:+-]+) .*\n *(.*) \$argv;?\s*^end$/gm)]
        .map(([, name = "", text = ""]) => ({ name, text })),
    define: ({ name, text }) => `function ${name}\n    ${text} $argv\nend`,
  },
};
