import type { Notice } from "../../core/change.ts";
import { Disk } from "../../core/disk.ts";
import { Exit, KitbagError, messageOf } from "../../core/errors.ts";
import { type Context, contextOfProcess, programVersion } from "../../kit/context.ts";
import { Catalog } from "./catalog.ts";
import { type Ending, endLike, Interrupted, listen, supervise } from "./child.ts";
import { choose } from "./choose.ts";
import { describe } from "./dry_run.ts";
import { listing } from "./listing.ts";
import { HELP, type Options, ownWords, parseOptions } from "./options.ts";
import { prepare } from "./prepare.ts";
import { print, type Report } from "./report.ts";
import { claudeMissing, readyToSpawn } from "./start.ts";
import { Theme, themeKey } from "./theme.ts";

const INTERRUPTED = 130;

async function report(context: Context, options: Options, notices: Notice[]): Promise<Report> {
  if (options.help) return { notices, lines: [HELP], data: { help: HELP } };
  if (options.version) return { notices, lines: [programVersion(context)], data: { version: programVersion(context) } };
  const catalog = new Catalog(new Disk(), context, options.noKit);
  if (options.list) return listing(catalog, options.profile);
  const launch = prepare(catalog.disk, context, await choose(catalog, options, () => {}), options.claudeArgs, notices);
  if (!launch.program) notices.push({ level: "warning", message: `${claudeMissing().message}.` });
  return { notices, ...describe(launch) };
}

async function run(context: Context, options: Options, notices: Notice[]): Promise<number> {
  const catalog = new Catalog(new Disk(), context, options.noKit);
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
    const choice = await choose(catalog, options, (profile) => {
      theme.show(themeKey(catalog.disk, profile));
      if (theme.isShown) untilStarted = listen(["SIGINT", "SIGTERM", "SIGHUP"], giveUp);
    });
    // A picker may have stood open for long, so the checks look at the disk anew.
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

function asFailure(error: unknown): KitbagError {
  if (error instanceof KitbagError) return error;
  const trace = Deno.env.get("KITBAG_DEBUG") && error instanceof Error ? error.stack : undefined;
  return new KitbagError(Exit.usage, `internal error: ${trace ?? messageOf(error)}`, {
    remedy: "Please report this, with the output under KITBAG_DEBUG=1. Plain `claude` still works.",
  });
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
