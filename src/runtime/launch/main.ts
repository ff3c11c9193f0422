import { type Context, contextOfProcess, programVersion } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { asFailure, Exit } from "../../base/errors.ts";
import type { Notice } from "../../base/notice.ts";
import type { Launchable } from "./catalog.ts";
import { type Ending, endLike, Interrupted, listen, supervise } from "./child.ts";
import type { Choice } from "./choose.ts";
import { HELP, type Options, ownWords, parseOptions } from "./options.ts";
import { prepare } from "./prepare.ts";
import { choiceCache } from "./remembered.ts";
import { print, type Report } from "./report.ts";
import { claudeMissing, readyToSpawn } from "./start.ts";
import { Theme, themeKey } from "./theme.ts";

const INTERRUPTED = 130;

/** Deno analyses a literal import at start-up even if it never runs, so the name is computed. */
function fromKit(): Promise<typeof import("./from_kit.ts")> {
  return import(import.meta.resolve("./from_kit.ts"));
}

function canAsk({ env }: Context, { json }: Options): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal() && env.TERM !== "dumb" && !json;
}

async function recallOrChoose(
  context: Context,
  options: Options,
  onProfile: (chosen: Launchable) => void,
): Promise<Choice> {
  const cache = choiceCache(context, options, canAsk(context, options));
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

async function report(context: Context, options: Options, notices: Notice[]): Promise<Report> {
  if (options.help) return { notices, lines: [HELP], data: { help: HELP } };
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
    print({ notices: notices.splice(0) });
    const supervised = supervise(await readyToSpawn(launch, context), () => theme.show());
    untilStarted?.[Symbol.dispose]();
    ending = await supervised;
  } finally {
    theme.reset();
  }
  return await endLike(ending);
}

/** Runs `claude-profile`, and gives its exit code: Claude's own, once that has started. */
export async function main(args: readonly string[]): Promise<number> {
  const json = ownWords(args).includes("--json");
  const notices: Notice[] = [];
  try {
    const [options, context] = [parseOptions(args), contextOfProcess()];
    const onlyReports = options.help || options.version || options.list || options.dryRun;
    if (!onlyReports) return await run(context, options, notices);
    print(await report(context, options, notices), json);
    return Exit.done;
  } catch (error) {
    if (error instanceof Interrupted) return INTERRUPTED;
    const failure = asFailure(error);
    print({ notices, failure }, json);
    return failure.exit;
  }
}

if (import.meta.main) Deno.exit(await main(Deno.args));
