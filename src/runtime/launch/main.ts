import { ResultCache } from "../../base/cache.ts";
import { type Context, contextOfProcess, programVersion } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { asFailure, Interrupted, type Notice } from "../../base/errors.ts";
import { type Output, print, type PrintOptions } from "../../base/output.ts";
import { absolutePath } from "../../base/paths.ts";
import { listen } from "../../base/signals.ts";
import { inert } from "../../base/terminal.ts";
import { readWords } from "../entry.ts";
import type { Launchable } from "./catalog.ts";
import { type Ending, endLike, supervise } from "./child.ts";
import type { Choice } from "./choose.ts";
import { LAUNCH_FLAGS, type Options, optionsOf } from "./options.ts";
import { prepare } from "./prepare.ts";
import { claudeMissing, readyToSpawn } from "./start.ts";
import { Theme, themeKey } from "./theme.ts";

/** Deno analyses a literal import at start-up even if it never runs, so the name is computed. */
function fromKit(): Promise<typeof import("./from_kit.ts")> {
  return import(import.meta.resolve("./from_kit.ts"));
}

function canAsk({ env }: Context, { json }: Options): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal() && env.TERM !== "dumb" && !json;
}

/**
 * Loading the schemas and the YAML parser takes half of a launch, so a choice that needed no question is remembered.
 * Providers and settings never are.
 */
function choiceCache(context: Context, options: Options): ResultCache<Choice> {
  const { home, cwd, env } = context;
  const paths = [options.project, env.CLAUDE_CONFIG_DIR, env.KITBAG_CLAUDE_CONFIG_DIR].map((path) =>
    path && absolutePath(path, home, cwd)
  );
  const { profile, mode, preset, noKit } = options;
  const inputs = [profile, mode, preset, noKit, canAsk(context, options), paths, !env.CLAUDE_PROFILE];
  return new ResultCache(context, "launch", inputs);
}

async function recallOrChoose(
  context: Context,
  options: Options,
  onProfile: (chosen: Launchable) => void,
): Promise<Choice> {
  const cache = choiceCache(context, options);
  const recalled = cache.recall();
  if (recalled) {
    onProfile(recalled.profile);
    return recalled;
  }
  const { Catalog, choose } = await fromKit();
  const catalog = new Catalog(new Disk(), context, options.noKit);
  const choice = await choose(catalog, options, canAsk(context, options), onProfile);
  if (!choice.wasAsked) cache.remember(choice, catalog.disk);
  return choice;
}

async function report(context: Context, options: Options, notices: Notice[]): Promise<Output> {
  if (options.version) return { notices, lines: [programVersion(context)], data: { version: programVersion(context) } };
  const { Catalog, choose, describe, listing } = await fromKit();
  const catalog = new Catalog(new Disk(), context, options.noKit);
  if (options.list) return listing(catalog, options.profile);
  const choice = await choose(catalog, options, canAsk(context, options), () => {});
  const launch = prepare(catalog.disk, context, choice, options.claudeArgs, notices);
  if (!launch.program) notices.push({ level: "warning", message: `${claudeMissing().message}.` });
  return { notices, ...describe(launch) };
}

async function run(context: Context, options: Options, notices: Notice[]): Promise<number> {
  const theme = new Theme(context.env);
  // Until Claude takes the signals over, one that ends the launcher must not leave the theme behind.
  let untilStarted: Disposable | undefined;
  const giveUp = (signal: Deno.Signal): void => {
    theme.reset();
    untilStarted?.[Symbol.dispose]();
    Deno.kill(Deno.pid, signal);
  };
  let ending: Ending;
  try {
    const choice = await recallOrChoose(context, options, (profile) => {
      theme.show(themeKey(new Disk(), profile));
      if (theme.isShown) untilStarted = listen(["SIGINT", "SIGTERM", "SIGHUP"], giveUp);
    });
    const launch = prepare(new Disk(), context, choice, options.claudeArgs, notices);
    const warn = (notices: Notice[]): number => print({ notices }, { context, noticesTo: Deno.stderr });
    warn(notices.splice(0));
    const supervised = supervise(await readyToSpawn(launch, context, warn), () => theme.show());
    untilStarted?.[Symbol.dispose]();
    ending = await supervised;
  } finally {
    theme.reset();
  }
  return await endLike(ending);
}

/** Runs `claude-profile`, and gives its exit code: Claude's own, once that has started. */
export async function main(args: readonly string[]): Promise<number> {
  const words = readWords(LAUNCH_FLAGS, args);
  const notices: Notice[] = [];
  // Stdout is Claude's.
  const how: PrintOptions = { json: words.flags.json, noticesTo: Deno.stderr };
  try {
    const options = optionsOf(words);
    const context = how.context = contextOfProcess();
    if (!options.version && !options.list && !options.dryRun) return await run(context, options, notices);
    const output = await report(context, options, notices);
    return print({ ...output, lines: output.lines?.map(inert) }, how);
  } catch (error) {
    return error instanceof Interrupted ? error.exit : print({ notices, failures: [asFailure(error)] }, how);
  }
}

if (import.meta.main) Deno.exit(await main(Deno.args));
