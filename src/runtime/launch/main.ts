import { ResultCache } from "../../base/cache.ts";
import { type Context, contextOfProcess, programVersion } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { asFailure, Interrupted, type Notice, orElse } from "../../base/errors.ts";
import { type Output, print, type PrintOptions } from "../../base/output.ts";
import { absolutePath } from "../../base/paths.ts";
import { listen } from "../../base/signals.ts";
import { inert } from "../../base/terminal.ts";
import { readWords } from "../entry.ts";
import { type Ending, endLike, supervise } from "./child.ts";
import type { Choice, Client, Launchable, LaunchRequest } from "./client.ts";
import { loadClient } from "./clients.ts";
import { folderVariables } from "./environment.ts";
import { LAUNCH_FLAGS, onlyPrints, type Options, optionsOf, usage } from "./options.ts";
import { findProgram, type Launch, programMissing, readyToSpawn } from "./start.ts";
import { Theme, themeKey } from "./theme.ts";

/** In a checkout, every other file of kitbag is looked at on each launch. */
const UNUSED_CODE = [
  "src/cli",
  "src/verbs",
  "src/core",
  "src/runtime/checks",
  "src/runtime/session_start",
  "installers/content",
];

/** Deno analyses a literal import at start-up even if it never runs, so the name is computed. */
function fromKit(): Promise<typeof import("./from_kit.ts")> {
  return import(import.meta.resolve("./from_kit.ts"));
}

function canAsk({ env }: Context, client: Client, options: Options): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal() && env.TERM !== "dumb" && !options.json &&
    !onlyPrints(options) && client.isInteractive(options);
}

/**
 * Loading the schemas and the YAML parser takes half of a launch, so a choice that needed no question is remembered.
 * Providers, settings and the client's own words never are.
 */
function choiceCache(context: Context, client: Client, options: Options, bound?: string): ResultCache<Choice> {
  const { home, cwd, env } = context;
  const names = folderVariables(client);
  const paths = [options.project, env[names.folder], env[names.kept]].map((path) =>
    path && absolutePath(path, home, cwd)
  );
  const {
    args: _args,
    dryRun: _dryRun,
    json: _json,
    stray: _stray,
    subcommand: _subcommand,
    program: _program,
    ...own
  } = options;
  const circumstances = [canAsk(context, client, options), onlyPrints(options), client.resumes(options)];
  return new ResultCache(
    context,
    "launch",
    [client.id, own, circumstances, paths, env[names.profile], bound],
    UNUSED_CODE,
  );
}

/** The first entry may be from another working folder. It has the bindings, which say which entry is for this one. */
async function recall(context: Context, client: Client, options: Options): Promise<Choice | undefined> {
  const latest = choiceCache(context, client, options).recall();
  if (!latest?.survey.bindings.length) return latest;
  const { boundProfile }: typeof import("./bound.ts") = await import(import.meta.resolve("./bound.ts"));
  const bound = boundProfile(new Disk(), context, client, options, latest.survey, latest.project);
  return bound === latest.bound ? latest : choiceCache(context, client, options, bound ?? "").recall();
}

async function recallOrChoose(
  context: Context,
  client: Client,
  options: Options,
  onProfile: (chosen: Launchable) => void,
): Promise<Choice> {
  const recalled = await recall(context, client, options);
  if (recalled) {
    onProfile(recalled.profile);
    return recalled;
  }
  const { Catalog, choose } = await fromKit();
  const catalog = new Catalog(new Disk(), context, client, options.noKit);
  const choice = await choose(catalog, options, canAsk(context, client, options), onProfile);
  if (choice.isPassing || options.dryRun) return choice;
  for (const bound of [undefined, ...choice.survey.bindings.length > 0 ? [choice.bound ?? ""] : []]) {
    choiceCache(context, client, options, bound).remember(choice, catalog.disk.look);
  }
  return choice;
}

/** A name in the wrong place would be sent as a prompt, perhaps with another account. */
function refuseStray({ context, options, disk, survey }: LaunchRequest, { id }: Client): void {
  if (!options.stray) return;
  const { word, followsFlag } = options.stray;
  const named = options.name ?? options.profile ?? options.preset;
  if (followsFlag && named !== undefined) return;
  const asPrompt = `As a prompt, it goes after --.`;
  if (survey.profiles.includes(word) || orElse(() => disk.typeOf(`${context.home}/.${id}-${word}`)) === "folder") {
    if (named !== undefined) throw usage(`two profiles were given: "${named}" and "${word}"`, `Give one. ${asPrompt}`);
    throw usage(`the profile "${word}" stands among the client's words`, `Put it first. ${asPrompt}`);
  }
  if (!followsFlag && survey.modes.includes(word)) {
    throw usage(`"${word}" is a mode`, `Give --mode ${word}. ${asPrompt}`);
  }
}

async function prepare(
  context: Context,
  client: Client,
  options: Options,
  choice: Choice,
  notices: Notice[],
): Promise<Launch> {
  const request = { ...choice, disk: new Disk(), context, options, cwd: choice.project ?? context.cwd, notices };
  refuseStray(request, client);
  const [program = findProgram(request.disk, context, client), ...programArgs] = options.program ?? [];
  const { args, environment } = await client.prepare(request);
  return { ...request, client, program, args: [...programArgs, ...args], environment };
}

async function report(context: Context, client: Client, options: Options, notices: Notice[]): Promise<Output> {
  if (options.version) return { notices, lines: [programVersion(context)], data: { version: programVersion(context) } };
  const { Catalog, describe, listing } = await fromKit();
  if (options.list) {
    return listing(new Catalog(new Disk(), context, client, options.noKit), options.profile ?? options.name);
  }
  const launch = await prepare(
    context,
    client,
    options,
    await recallOrChoose(context, client, options, () => {}),
    notices,
  );
  if (!launch.program) notices.push({ level: "warning", message: `${programMissing(client).message}.` });
  return { notices, ...describe(launch) };
}

/** A profile keeps its name, though the client has a subcommand of that name. */
async function readOptions(context: Context, client: Client, args: readonly string[]): Promise<Options> {
  const options = optionsOf(client, args);
  const { subcommand, name, profile, plain } = options;
  if (subcommand === undefined || plain || (name ?? profile) !== undefined) return options;
  const { Catalog } = await fromKit();
  const isProfile = orElse(() => new Catalog(new Disk(), context, client, options.noKit).knows(subcommand));
  return isProfile ? optionsOf(client, args, [subcommand]) : options;
}

async function run(context: Context, client: Client, options: Options, notices: Notice[]): Promise<number> {
  const theme = new Theme(context.env);
  // Until the client takes the signals over, one that ends the launcher must not leave the theme behind.
  let untilStarted: Disposable | undefined;
  const giveUp = (signal: Deno.Signal): void => {
    theme.reset();
    untilStarted?.[Symbol.dispose]();
    Deno.kill(Deno.pid, signal);
  };
  let ending: Ending;
  try {
    const choice = await recallOrChoose(context, client, options, (profile) => {
      theme.show(themeKey(new Disk(), profile));
      if (theme.isShown) untilStarted = listen(["SIGINT", "SIGTERM", "SIGHUP"], giveUp);
    });
    const launch = await prepare(context, client, options, choice, notices);
    const warn = (notices: Notice[]): number => print({ notices }, { context, noticesTo: Deno.stderr });
    warn(notices.splice(0));
    const supervised = supervise(await readyToSpawn(launch, warn), () => theme.show());
    untilStarted?.[Symbol.dispose]();
    ending = await supervised;
  } finally {
    theme.reset();
  }
  return await endLike(ending);
}

/** After a subcommand, or an IDE's path to the client, `--help` is the client's. */
export async function passesHelpOn(args: readonly string[]): Promise<boolean> {
  return !optionsOf(await loadClient(readWords(LAUNCH_FLAGS, args).flags.client), args).help;
}

/** Runs `claude-profile` or `codex-profile`, and gives its exit code: the client's own, once that has started. */
export async function main(args: readonly string[]): Promise<number> {
  const { flags } = readWords(LAUNCH_FLAGS, args);
  const notices: Notice[] = [];
  // Stdout is the client's.
  const how: PrintOptions = { json: flags.json, noticesTo: Deno.stderr };
  try {
    const context = how.context = contextOfProcess();
    const client = await loadClient(flags.client);
    const options = await readOptions(context, client, args);
    how.json = options.json;
    if (!options.version && !options.list && !options.dryRun) return await run(context, client, options, notices);
    const output = await report(context, client, options, notices);
    return print({ ...output, lines: output.lines?.map(inert) }, how);
  } catch (error) {
    return error instanceof Interrupted ? error.exit : print({ notices, failures: [asFailure(error)] }, how);
  }
}

if (import.meta.main) Deno.exit(await main(Deno.args));
