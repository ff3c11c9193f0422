import type { RulePlaces } from "../../../src/agents/loading/rules.ts";
import { byText, shellQuote } from "../../../src/base/paths.ts";
import { inertText } from "../../../src/formats/markdown.ts";
import { vaultIn } from "../../../src/kit/vault.ts";
import { type Facts, ownersOf, PROFILE_BLOCK, type Seat, wantedOf } from "../../installer.ts";
import { shimPath } from "../../shims/mod.ts";
import { canRunHook, hasContextChannel } from "../hooks.ts";
import { memoryPassages } from "../memories.ts";
import { promptsOf, promptText } from "../prompts.ts";
import type { Passage } from "./files.ts";

/** Whether the agent lacks the line. One that the user keeps is not repeated, and yields only to a vault they chose. */
function needsVaultLine({ vault }: Seat, places: RulePlaces, { context, notices }: Facts): boolean {
  if (!vault) return false;
  for (const spot of places.spots.filter((each) => !places.hiderOf(each, []))) {
    const own = vaultIn(places.usersText(spot.real), context.home);
    if (own === vault.path || (own && !vault.chosen)) return false;
    if (own) {
      notices.push({
        level: "warning",
        path: spot.path,
        message: `your own "Brain vault:" line names ${own}, not ${vault.path}`,
      });
    }
  }
  return true;
}

function vaultPassages(readers: ReadonlyMap<Seat, RulePlaces>, facts: Facts): Passage[] {
  const lacking = [...readers].filter(([seat, places]) => needsVaultLine(seat, places, facts)).map(([seat]) => seat);
  return [...Map.groupBy(lacking, ({ vault }) => vault?.path)].map(([path, seats]) => ({
    text: inertText(`Brain vault: ${path}`),
    name: "vault",
    file: "vault",
    block: PROFILE_BLOCK,
    seats,
    owners: seats.map(({ owner }) => owner),
  }));
}

function rulePassages(seats: readonly Seat[]): Passage[] {
  return wantedOf(seats, "rule").sort((a, b) =>
    byText(a.bundle.block, b.bundle.block) || byText(`${a.item.name}.md`, `${b.item.name}.md`)
  ).map((wanted) => {
    const { item: { name, paths, origin, document }, bundle, seats } = wanted;
    const owners = ownersOf([wanted]);
    return {
      text: inertText(document.body),
      paths,
      name,
      file: bundle.name,
      block: bundle.block,
      origin: bundle.show(origin),
      kind: "rule",
      seats,
      owners,
    };
  });
}

function promptPassages(seats: readonly Seat[], facts: Facts): Passage[] {
  return promptsOf(seats.filter((seat) => !hasContextChannel(seat, facts))).map((prompt) => {
    const { item: { name, origin }, bundle, seats } = prompt;
    return {
      text: promptText(prompt),
      name,
      file: bundle.name,
      block: bundle.block,
      origin: bundle.show(origin),
      kind: "prompt",
      seats,
      owners: ownersOf([prompt]),
    };
  });
}

function lineFor(seats: Seat[], text: string): Passage[] {
  if (seats.length === 0) return [];
  const owners = seats.map(({ owner }) => owner);
  return [{ text: inertText(text), name: "sync", file: "sync", block: PROFILE_BLOCK, seats, owners }];
}

/** An agent with no hook is asked to do the syncing itself. One that no hook can speak to is told of a stale source. */
function syncPassages(seats: readonly Seat[], facts: Facts): Passage[] {
  const wanting = seats.filter(({ hooks }) => facts.root === undefined && hooks.includes("session-start"));
  const untold = wanting.filter((seat) => seat.stale.length > 0 && !hasContextChannel(seat, facts));
  const stale = [...new Set(untold.flatMap((seat) => seat.stale))].join(", ");
  const shim = shellQuote(shimPath(facts.context));
  return [
    ...lineFor(
      wanting.filter((seat) => !canRunHook(seat, facts)),
      `At the start of a session run \`kitbag sync --quiet\` (it is at \`${shim}\`), which keeps these rules current.`,
    ),
    ...lineFor(
      untold,
      `${stale} could not be refreshed, so its rules may be out of date. Tell the user to run \`kitbag update\`.`,
    ),
  ];
}

/** All that goes in the always-loaded layer, in order. */
export function passagesOf(readers: ReadonlyMap<Seat, RulePlaces>, facts: Facts): Passage[] {
  const seats = [...readers.keys()];
  return [
    ...vaultPassages(readers, facts),
    ...rulePassages(seats),
    ...memoryPassages(seats, facts),
    ...promptPassages(seats, facts),
    ...syncPassages(seats, facts),
  ].filter((
    { text },
  ) => text !== "");
}
