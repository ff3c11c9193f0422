// What an agent's settings name, and this machine lacks. No command is shown whole, since it may hold a secret.
import { edit } from "../agents/loading/findings.ts";
import { hooksAt, isOurHook } from "../agents/loading/hooks.ts";
import { placePath } from "../agents/loading/places.ts";
import { serverPlaces } from "../agents/loading/servers.ts";
import type { AgentView } from "../agents/loading/view.ts";
import { declarationOf, variablesIn } from "../agents/mcp_shapes.ts";
import { SESSION_VARIABLES, withoutScript } from "../agents/server_secrets.ts";
import { findOnPath } from "../base/context.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../base/json.ts";
import { absolutePath, callsShim, expandHome } from "../base/paths.ts";
import { maskText } from "../base/secrets.ts";
import type { Profile } from "../kit/profile.ts";

const WORD = /(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>])+|[;&|<>]+/g;
const RUNS_A_FILE =
  /(?:^|\/)(?:(?:ba|z|da)?sh|fish|node|bun|deno|tsx|python[\d.]*|uv|ruby|perl|env|exec|source|run)$|^\.$/;
const BUILT_IN_STYLES = ["default", "explanatory", "learning", "concise"];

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

/** Reports the programs that a server's script would run, and that this machine lacks. */
function reportScript(
  view: AgentView,
  server: string,
  path: string,
  declared: JsonObject,
  profile: Profile | undefined,
): void {
  const { context, context: { home } } = view;
  const secrets = variablesIn(declared).flatMap((name) => profile?.secrets?.[name]?.[0] ?? []);
  const isThere = (program: string): boolean =>
    program.includes("/")
      ? view.isExecutable(absolutePath(program, home, profile?.kit ?? home))
      : Boolean(findOnPath(context, program));
  const programs = [
    ...secrets,
    ...typeof declared.command === "string" && !declared.command.includes("$") ? [declared.command] : [],
  ];
  for (const program of programs.filter((each) => !isThere(each))) {
    const reason = `MCP server ${server} needs the program ${program}, which is not found`;
    view.report({ level: "problem", code: "no-command", path, reason, remedy: "Install it, and run `kitbag sync`." });
  }
}

function reportVariables(
  view: AgentView,
  { scope, path, entries }: ReturnType<typeof serverPlaces>[number],
  profile: Profile | undefined,
): void {
  for (const [server, entry] of entries) {
    if (valueAt(entry, ["enabled"]) === false || valueAt(entry, ["disabled"]) === true) continue;
    const place = view.agent[scope].mcp;
    const written = place && isObject(entry) ? declarationOf(entry, place) : undefined;
    const declaration = place && written && withoutScript(written, place, view.context.disk, view.context.kitbagHome);
    const hasScript = declaration !== undefined && declaration !== written;
    if (hasScript) reportScript(view, server, path, declaration.declared, profile);
    for (const name of new Set(variablesOf(entry, place?.variable))) {
      const hasDefault = JSON.stringify(declaration?.declared ?? {}).includes(`\${${name}:-`);
      if (hasScript && (hasDefault || SESSION_VARIABLES.includes(name))) continue;
      if (view.context.env[name] || view.option(["env", name]).value !== undefined) continue;
      view.report({
        level: "problem",
        code: "unset-variable",
        path,
        reason: `MCP server ${server} needs the variable ${name}, which is not set`,
        remedy: profile?.secrets?.[name]
          ? `No script gives it there. Run \`kitbag sync\`, and if this stays, start ${view.agent.name} by the launcher.`
          : `Give its command under \`secrets\` in your profile, or export ${name} in the shell that starts ${view.agent.name}.`,
      });
    }
  }
}

export function reportMissing(view: AgentView, profile: Profile | undefined): void {
  for (const scope of view.scopes) {
    for (const { name, path, entry } of hooksAt(view, scope).filter((hook) => !isOurHook(hook))) {
      reportFile(view, `hook ${name}`, path, entry?.handler.command);
    }
  }
  for (const place of serverPlaces(view)) reportVariables(view, place, profile);
  const { path, value } = view.option(["statusLine", "command"]);
  // A missing shim has a finding of its own.
  if (!callsShim(String(value))) reportFile(view, "the statusline", path, value);
  reportOutputStyle(view);
}
