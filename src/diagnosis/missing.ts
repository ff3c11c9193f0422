// What an agent's settings name, and this machine lacks. No command is shown whole, since it may hold a secret.
import { edit, type ScopeKind } from "../agents/loading/findings.ts";
import { hooksAt, isOurHook } from "../agents/loading/hooks.ts";
import { placePath } from "../agents/loading/places.ts";
import { serversAt } from "../agents/loading/servers.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { isObject, type Json, valueAt } from "../base/json.ts";
import { callsShim, expandHome } from "../base/paths.ts";
import { maskText } from "../base/secrets.ts";

const WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>])+|[;&|<>]+/g;
const RUNS_A_FILE =
  /(?:^|\/)(?:(?:ba|z|da)?sh|fish|node|bun|deno|tsx|python[\d.]*|uv|ruby|perl|env|exec|source|run)$|^\.$/;
const BUILT_IN_STYLES = ["default", "explanatory", "learning"];

/** The missing program or script of a shell command. One that tests for its file, or may fail, is left alone. */
function missingFile(view: AgentView, command: Json | undefined): string | undefined {
  if (typeof command !== "string" || /\|\||(?:^|\s)(?:test|\[\[?|if) /.test(command)) return undefined;
  const { home, root } = view.context;
  const known: Record<string, string | undefined> = { HOME: home, CLAUDE_PROJECT_DIR: root };
  let isRun = true;
  for (const written of command.match(WORD) ?? []) {
    const word = expandHome(written.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, "$1$2$3"), home)
      .replace(/\$\{(\w+)\}|\$(\w+)/g, (whole, braced, bare) => known[braced ?? bare] ?? whole);
    if (/^[;&|<>]/.test(written)) isRun = !/[<>]/.test(written);
    else if (isRun && !/^-|^\w+=|^export$/.test(word)) {
      // After `sh -c`, a word with spaces is a whole command.
      const isPath = /^\/[^$*`]*$/.test(word) && !(word.includes(" ") && /\s-\w*c\s/.test(command));
      if (isPath && !view.typeOf(word)) return word;
      isRun = RUNS_A_FILE.test(word);
    }
  }
}

function reportFile(view: AgentView, what: string, path: string, command: Json | undefined): void {
  const file = missingFile(view, command);
  if (!file) return;
  const remedy = edit(path, "Bring that file back, or correct the command");
  view.report({
    level: "problem",
    code: "no-file",
    path,
    reason: `${what} runs ${maskText(file)}, which is missing`,
    remedy,
  });
}

/** A style with a colon in its name is a plugin's, whose files are not looked for. */
function reportOutputStyle(view: AgentView): void {
  const { path, value: style } = view.option(["outputStyle"]);
  if (typeof style !== "string" || style.includes(":") || BUILT_IN_STYLES.includes(style.toLowerCase())) return;
  const folders = view.scopes.flatMap((scope) => {
    const place = view.agent[scope].outputStyles;
    return place ? placePath(place.folder, view, view.contextAt(scope)) : [];
  });
  const names = folders.flatMap((folder) =>
    (view.attempt(() => view.context.disk.list(folder)) ?? []).flatMap((file) => [
      file.replace(/\.md$/, ""),
      /^name:\s*["']?(.*?)["']?\s*$/m.exec(view.text(`${folder}/${file}`) ?? "")?.[1],
    ])
  );
  if (folders.length === 0 || names.some((name) => name?.toLowerCase() === style.toLowerCase())) return;
  const remedy = edit(path, `Put its file in ${folders[0]}, or remove "outputStyle"`);
  view.report({ level: "problem", code: "no-file", path, reason: `the output style "${style}" has no file`, remedy });
}

/** The variables that a server's entry takes from the environment, with no default. */
function variablesOf(entry: Json | undefined, form: string | undefined): string[] {
  const pattern = form && new RegExp(form.split("NAME").map(RegExp.escape).join("(\\w+)"), "g");
  const headers = valueAt(entry, ["env_http_headers"]);
  return [
    ...pattern ? [...JSON.stringify(entry ?? "").matchAll(pattern)].map(([, name]) => name) : [],
    ...["env_vars", "bearer_token_env_var"].flatMap((key) => valueAt(entry, [key])),
    ...isObject(headers) ? Object.values(headers) : [],
  ].filter((name) => typeof name === "string");
}

function reportVariables(view: AgentView, scope: ScopeKind): void {
  const { path, entries } = serversAt(view, scope);
  for (const [server, entry] of entries) {
    if (valueAt(entry, ["enabled"]) === false || valueAt(entry, ["disabled"]) === true) continue;
    for (const name of new Set(variablesOf(entry, view.agent[scope].mcp?.variable))) {
      if (view.context.env[name] || view.option(["env", name]).value !== undefined) continue;
      view.report({
        level: "problem",
        code: "unset-variable",
        path,
        reason: `MCP server ${server} needs the variable ${name}, which is not set`,
        remedy: `Export ${name} in the shell that starts ${view.agent.name}.`,
      });
    }
  }
}

export function reportMissing(view: AgentView): void {
  for (const scope of view.scopes) {
    for (const { name, path, entry } of hooksAt(view, scope).filter((hook) => !isOurHook(hook))) {
      reportFile(view, `hook ${name}`, path, entry?.handler.command);
    }
    reportVariables(view, scope);
  }
  const { path, value } = view.option(["statusLine", "command"]);
  // A missing shim has a finding of its own.
  if (!callsShim(String(value))) reportFile(view, "the statusline", path, value);
  reportOutputStyle(view);
}
