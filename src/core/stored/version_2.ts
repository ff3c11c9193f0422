// The steps from version 1 to version 2. Each edits its data in place, and leaves what is malformed for the reader to report.
import { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { dirname } from "../../base/path.ts";
import { RECORDS } from "../../base/paths.ts";

/** The members of a map or a list that are maps themselves. */
function mapsIn(value: Json | undefined): JsonObject[] {
  return Object.values(value ?? {}).filter(isObject);
}

/** Windsurf became Devin. Its install loses the recorded folder, so the next sync moves what it holds. */
export function renameAgents(state: JsonObject, home?: string): JsonObject {
  if (!JSON.stringify(state).includes('"windsurf"')) return state;
  const declarations = orElse(() => new Disk().text(`${home}/agents.json`)) ?? "";
  const isUsersOwnAgent = /"id"\s*:\s*"windsurf"/.test(declarations);
  if (isUsersOwnAgent) return state;
  const renameIn = (map: JsonObject, key: string): void => {
    const ids = map[key];
    if (Array.isArray(ids)) map[key] = [...new Set(ids.map((id) => id === "windsurf" ? "devin" : id))];
  };
  for (const { installs, follows, choices, sources, leftInPlace } of mapsIn(state.scopes)) {
    if (isObject(installs) && isObject(installs.windsurf)) {
      const { folder: _folder, ...install } = installs.windsurf;
      installs.devin ??= { ...install, installer: "devin" };
      delete installs.windsurf;
    }
    if (isObject(leftInPlace) && leftInPlace.windsurf) {
      leftInPlace.devin = leftInPlace.windsurf;
      delete leftInPlace.windsurf;
    }
    for (const follow of mapsIn(follows)) renameIn(follow, "except");
    for (const source of mapsIn(sources)) renameIn(source, "agents");
    for (const bySource of mapsIn(choices).map(({ agents }) => agents).filter(isObject)) {
      for (const source of Object.keys(bySource)) renameIn(bySource, source);
    }
  }
  return state;
}

/** `install hook` was once recorded as an install from a profile. */
export function switchHookOn(state: JsonObject): JsonObject {
  for (const scope of mapsIn(state.scopes)) {
    if (!isObject(scope.installs) || !scope.installs.hook) continue;
    delete scope.installs.hook;
    scope.hook = true;
  }
  return state;
}

/** A transaction without a location kept its records whole, and only their paths tell where kitbag's folder was. */
export function describeUnlocated(transaction: JsonObject): JsonObject {
  if (transaction.location) return transaction;
  transaction.hasWholeRecords = true;
  const ending = `/${RECORDS.receipts}`;
  // A step names a record with links resolved, and a change as the environment spelled it.
  const step = mapsIn(transaction.steps).find(({ path, record }) => record && String(path).endsWith(ending));
  const change = mapsIn(transaction.changes).find(({ kind }) => kind === "record");
  if (!step) return transaction;
  const real = String(step.path).slice(0, -ending.length);
  transaction.folder = { real, ...change && { spelled: dirname(String(change.path)) } };
  return transaction;
}

/** A source's hash covered the kinds of the first release. */
export function nameHashedKinds(lock: JsonObject): JsonObject {
  for (const source of mapsIn(lock.sources)) {
    source.hashed = ["skill", "rule", "memory", "subagent", "command", "prompt"];
  }
  return lock;
}

/** The quirk `imported` named a file, which nothing read. */
export function flagImported(declarations: JsonObject): JsonObject {
  for (const { quirks } of mapsIn(declarations.agents)) {
    if (isObject(quirks) && isObject(quirks.imported)) quirks.imported = true;
  }
  return declarations;
}

/** Three maps said which originals an import left in place: their names, their paths, and their digests. */
export function joinOriginals(state: JsonObject): JsonObject {
  for (const scope of mapsIn(state.scopes)) {
    const originals: Record<string, Record<string, { paths?: Json; digest?: Json }>> = {};
    const entryOf = (owner: string, name: string) => (originals[owner] ??= {})[name] ??= {};
    for (const [owner, names] of Object.entries(scope.leftInPlace ?? {})) {
      for (const name of [names].flat()) entryOf(owner, String(name));
    }
    for (const [ownerAndName, paths] of Object.entries(scope.leftAt ?? {})) {
      const [owner = "", ...name] = ownerAndName.split(" ");
      entryOf(owner, name.join(" ")).paths = paths;
    }
    for (const [owner, digests] of Object.entries(scope.leftAs ?? {})) {
      for (const [named, digest] of Object.entries<Json>(digests ?? {})) {
        const [name = "", path] = named.split(/ at (?=\/)/);
        const entry = entryOf(owner, name);
        if (path !== undefined) Object.assign(entry, { paths: entry.paths ?? [path], digest });
      }
    }
    for (const key of ["leftInPlace", "leftAt", "leftAs"]) delete scope[key];
    if (Object.keys(originals).length > 0) scope.originals = originals as JsonObject;
  }
  return state;
}

/** Only a receipt's label said what it was for. One that names nothing of the user's gets no subject. */
export function addSubjects(receipts: JsonObject): JsonObject {
  const kinds = /^(?:MCP )?(server|setting|provider|file|skill|subagent|command|output-style|memory) (.+)$/;
  for (const receipt of mapsIn(receipts.scopes).flatMap(({ artifacts }) => mapsIn(artifacts))) {
    const label = String(receipt.label);
    const [, kind, name] = kinds.exec(label) ?? [];
    if (kind && name) receipt.subject = { kind, name };
    else if (/^\d+ rules?$/.test(label)) receipt.subject = { kind: "rule", name: "rules" };
    else if (/^(?:dotfile$|key |block |hook of |scripts of )/.test(label)) {
      receipt.subject = { kind: "file", name: label };
    }
  }
  return receipts;
}
