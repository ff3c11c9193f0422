import { Disk } from "../../base/disk.ts";
import { commaList } from "../../base/lists.ts";
import { columns, inert } from "../../base/terminal.ts";
import { counted } from "../../base/words.ts";
import { addressOf } from "../../edit/add/address.ts";
import { add, type AddOptions, presentEntry } from "../../edit/add/mod.ts";
import { pluginAddress } from "../../edit/add/plugin_address.ts";
import { isFixed } from "../../engine/fetcher.ts";
import { Machine } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { followedProfile } from "../../runtime/launch/session_profile.ts";
import { listOf } from "../../sources/document.ts";
import type { SourceEntry } from "../../sources/entry.ts";
import { isAlwaysLoaded } from "../../sources/select.ts";
import { canAsk, carryOut, showProgress } from "../shared/ask.ts";
import type { Call, Result } from "../shared/call.ts";
import { configValue, renames } from "../shared/values.ts";
import { previewOf, type SourcePreview } from "./preview.ts";

type OfferedItem = SourcePreview["items"][number];

/** The columns that the prompt takes around a label and its hint. */
const PICKER_MARGIN = 20;

async function entryOf({ context, flags, args: [typed = ""] }: Call): Promise<SourceEntry> {
  const address = pluginAddress(context, typed, flags.whole && flags.pin === undefined) ??
    await addressOf(context, typed, flags.auth, !flags.noFetch);
  const { pin = address.pin, from: subdir = address.subdir, rule, link, copy, auth, fullDepth, allowHidden } = flags;
  const { hooks, review, skipRefused, unlisted, whole } = flags;
  const only = commaList(flags.only) ?? address.only;
  return {
    ...{ from: address.from, pin, subdir, rule, link, copy, auth, fullDepth, allowHidden },
    ...{ hooks, review, skipRefused, unlisted, whole },
    only: only?.includes("*") ? undefined : only,
    skip: commaList(flags.skip),
    mcp: commaList(flags.mcp),
    plugin: commaList(flags.plugin) ?? address.plugin,
    agents: commaList(flags.agent),
    paths: flags.paths && listOf(flags.paths),
    rename: renames(flags.rename),
  };
}

function shortened(text: string, width: number): string {
  return text.length > width ? `${text.slice(0, width - 1).trimEnd()}…` : text;
}

function listed({ items, servers, remote, notices }: SourcePreview): Result {
  const several = new Set(items.map(({ plugin }) => plugin)).size > 1;
  const rows = items.map((
    { kind, name, plugin, description },
  ) => [kind, several ? `${plugin}/${name}` : name, shortened(description, 70)]);
  const orPlugin = several ? " or --plugin NAME" : "";
  return {
    notices,
    data: { items, servers, remote },
    lines: (paint) => [
      ...columns(rows).map((row) => paint(undefined, row)),
      ...servers.length > 0 ? [paint(undefined, `MCP servers, for --mcp NAME: ${servers.join(", ")}`)] : [],
      ...remote.length > 0 ? [paint("dim", `In other repositories: ${remote.join(", ")}`)] : [],
      paint(
        "bold",
        `${counted(items.length, "item")}. Choose with --only NAME${orPlugin}; rules and memories need --rule.`,
      ),
    ],
  };
}

/** The names that the user ticks; all of them is no selection, so that what is added upstream arrives too. */
async function pick({ items }: SourcePreview, rule: boolean): Promise<string[] | "all" | "unasked"> {
  const several = new Set(items.map(({ plugin }) => plugin)).size > 1;
  const nameOf = ({ plugin, name }: OfferedItem): string => several ? `${plugin}/${name}` : name;
  const shown = items.filter((item) => rule || !isAlwaysLoaded(item));
  if (shown.length < 2) return "unasked";
  const isNew = !items.some(({ selected }) => selected);
  const { ask, multiselect } = await import("../../base/prompts.ts");
  const picked = await ask(multiselect<OfferedItem>, {
    message: "What should be installed? (space ticks, a ticks all)",
    options: shown.map((item) => {
      const label = inert(`${nameOf(item)} (${item.kind})`);
      const room = Deno.consoleSize().columns - label.length - PICKER_MARGIN;
      return { value: item, label, hint: room > 10 ? shortened(inert(item.description), room) : undefined };
    }),
    maxItems: 15,
    initialValues: shown.filter(({ selected }) => isNew ? !several : selected),
  });
  // The rules that were not shown stay selected, so that a later --rule publishes them.
  const unshown = items.filter((item) => !shown.includes(item) && picked.some(({ plugin }) => plugin === item.plugin));
  return picked.length === shown.length ? "all" : [...picked, ...unshown].map(nameOf);
}

export async function run(call: Call): Promise<Result> {
  const { flags, context } = call;
  const entry = await entryOf(call);
  // A project's sources and an output folder belong to no account.
  const isPlaced = flags.project || flags.share || flags.out !== undefined || flags.profile !== undefined;
  const followed = isPlaced ? undefined : followedProfile(new Machine(new Disk(), context));
  const options: AddOptions = {
    ...flags,
    profile: flags.profile ?? followed?.name,
    followed,
    entry,
    all: flags.all || flags.only?.includes("*"),
    cap: configValue("cap", flags.cap),
    cooldown: configValue("cooldown", flags.cooldown),
  };
  if (
    flags.list ||
    (!options.all && !entry.only && !entry.skip && !entry.plugin && !entry.whole && !entry.mcp && canAsk(call))
  ) {
    const present = presentEntry(new Machine(new Disk(), context), options);
    const policy = { onFetch: showProgress(call), fetch: flags.noFetch ? "never" as const : undefined };
    const preview = await previewOf(context, entry, policy, present);
    if (flags.list) return listed(preview);
    const picked = await pick(preview, Boolean(flags.rule || flags.out || present?.rule));
    options.all = picked !== "unasked";
    if (Array.isArray(picked)) entry.only = picked;
  }
  let edit: Edit | undefined;
  const result = await carryOut(call, {
    project: flags.project || flags.share,
    edit: (machine) => edit = add(machine, options),
    // Adding a pinned or shared source again changes its options. Only `update` moves it.
    renews: (ref) => !isFixed(ref) && (edit?.requires?.(ref) ?? false),
  });
  // The whole command, so that it can be pasted.
  const command = `Take the rest with \`kitbag ${call.command} --skip-refused\`, which lists what it leaves.`;
  const failures = result.failures?.map((failure) =>
    failure.with({ remedy: failure.remedies.map((each) => each.flags?.includes("skip-refused") ? command : each) })
  );
  return { ...result, failures };
}
