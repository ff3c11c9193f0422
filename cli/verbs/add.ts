import { add, type AddOptions, locate } from "../../engine/add.ts";
import { Disk } from "../../core/disk.ts";
import { counted } from "../../core/words.ts";
import { type Offering, offeringOf } from "../../engine/offering.ts";
import { sourceId } from "../../engine/uses.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { listOf } from "../../sources/document.ts";
import { canAsk, carryOut, showProgress } from "../ask.ts";
import type { Call, Result } from "../result.ts";
import { columns, inert } from "../terminal.ts";
import { commaList, configValue, renames } from "../values.ts";

function entryOf({ flags, args: [from = ""] }: Call): SourceEntry {
  const { pin, from: subdir, rule, link, copy, auth, fullDepth, allowHidden } = flags;
  const only = commaList(flags.only);
  return {
    ...{ from, pin, subdir, rule, link, copy, auth, fullDepth, allowHidden },
    only: only?.includes("*") ? undefined : only,
    skip: commaList(flags.skip),
    mcp: commaList(flags.mcp),
    plugin: commaList(flags.plugin),
    agents: commaList(flags.agent),
    paths: flags.paths && listOf(flags.paths),
    rename: renames(flags.rename),
  };
}

function listed({ items, servers, remote, notices }: Offering): Result {
  const several = new Set(items.map(({ plugin }) => plugin)).size > 1;
  const rows = items.map((
    { kind, name, plugin, description },
  ) => [
    kind,
    several ? `${plugin}/${name}` : name,
    description.length > 70 ? `${description.slice(0, 69)}…` : description,
  ]);
  return {
    notices,
    data: { items, servers, remote },
    lines: (paint) => [
      ...columns(rows).map((row) => paint(undefined, row)),
      ...servers.length > 0 ? [paint(undefined, `MCP servers, for --mcp NAME: ${servers.join(", ")}`)] : [],
      ...remote.length > 0 ? [paint("dim", `In other repositories: ${remote.join(", ")}`)] : [],
      paint(
        "bold",
        `${counted(items.length, "item")}. Choose with --only NAME${
          several ? " or --plugin NAME" : ""
        }; rules and memories need --rule.`,
      ),
    ],
  };
}

/** The names that the user ticks; all of them is no selection, so that what is added upstream arrives too. */
async function pick({ items }: Offering, rule: boolean): Promise<string[] | "all" | undefined> {
  const several = new Set(items.map(({ plugin }) => plugin)).size > 1;
  const options = items.filter(({ kind }) => rule || !["rule", "memory", "prompt"].includes(kind)).map(
    ({ kind, name, plugin, description }) => {
      const value = several ? `${plugin}/${name}` : name;
      return { value, label: inert(`${value} (${kind})`), hint: inert(description.slice(0, 60)) };
    },
  );
  if (options.length < 2) return "all";
  const { isCancel, multiselect } = await import("@clack/prompts");
  const picked = await multiselect({
    message: "What should be installed? (space ticks, a ticks all)",
    options,
    maxItems: 15,
    initialValues: several ? [] : options.map(({ value }) => value),
  });
  return isCancel(picked) ? undefined : picked.length === options.length ? "all" : picked;
}

export async function run(call: Call): Promise<Result> {
  const { flags, context } = call;
  const entry = entryOf(call);
  if (flags.list) return listed(await offeringOf(context, entry, showProgress(call)));
  let all = flags.all || flags.only?.includes("*");
  if (!all && !entry.only && !entry.plugin && canAsk(call)) {
    const picked = await pick(await offeringOf(context, entry, showProgress(call)), Boolean(flags.rule || flags.out));
    if (picked === undefined) return { lines: () => ["Nothing was changed."] };
    if (picked === "all") all = true;
    else entry.only = picked;
  }
  const options: AddOptions = {
    ...flags,
    entry,
    all,
    cap: configValue("cap", flags.cap),
    cooldown: configValue("cooldown", flags.cooldown),
  };
  const id = sourceId({ from: locate({ disk: new Disk(), context }, entry.from).from });
  return await carryOut(call, {
    project: flags.project || flags.share,
    edit: (world) => add(world, options),
    // Adding a shared source again changes its options. Only `update` moves it.
    renews: (use) =>
      !use.added?.shared &&
      sourceId({ from: use.location.type === "folder" ? use.location.path : use.entry.from }) === id,
  });
}
