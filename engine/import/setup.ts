import { basename } from "node:path";
import { Exit, KitbagError } from "../../core/errors.ts";
import { sameJson } from "../../core/json.ts";
import { takeOriginals } from "../../core/originals.ts";
import { abbreviateHome, isWithin } from "../../core/paths.ts";
import { DEFAULT_PROFILE, profileNames } from "../../kit/kit.ts";
import { USER } from "../../kit/state.ts";
import type { EditedWorld } from "../editing.ts";
import { install } from "../install.ts";
import { installsOf } from "../installs.ts";
import { contentFolder, openManifest, ownKit } from "../own_kit.ts";
import type { Edit } from "../request.ts";
import type { ManifestEditor } from "../saving.ts";
import { findContent, type Found } from "./find_content.ts";
import { findServers, withServers } from "./servers.ts";
import { withSettings } from "./settings.ts";
import { reasonsToStay, sharesRules } from "./staying.ts";
import { type Setup, Survey } from "./survey.ts";
import { ContentWriter, type Placed } from "./write_content.ts";

class SetupImport {
  /** By path, the slots that will stand in for it. */
  readonly originals = new Map<string, string[]>();
  /** The files whose imported entries become ours. */
  readonly adopted = new Set<string>();

  constructor(readonly survey: Survey, readonly kit: string, readonly reasons: ReadonlyMap<Found, string>) {}

  #setLeftInPlace({ slot }: Setup, what: string, isLeft: boolean): void {
    const { leftInPlace } = this.survey.world.intent(USER);
    const others = leftInPlace[slot]?.filter((each) => each !== what) ?? [];
    if (isLeft || others.length > 0) leftInPlace[slot] = isLeft ? [...others, what].sort() : others;
    else delete leftInPlace[slot];
  }

  #take(original: string, { slot }: Setup): void {
    const path = this.survey.world.disk.ownPath(original);
    this.originals.set(path, [...new Set([...this.originals.get(path) ?? [], slot])]);
  }

  /** An original and the files that it imports go or stay together. */
  #takeOver(parts: readonly [Found, Placed][], isHeldBack: boolean): void {
    const { survey } = this;
    const [first] = parts;
    if (!first) return;
    const [{ item, setup, original }] = first;
    const rival = parts.find(([, { rival }]) => rival)?.[1].rival;
    const why = parts.map(([each]) => this.reasons.get(each)).find(Boolean);
    const say = (message: string) => survey.notices.push({ level: "warning", path: original, message });
    for (const [each, { name }] of parts) {
      this.#setLeftInPlace(setup, `${each.item.kind} ${name}`, isHeldBack);
    }
    if (rival) {
      survey.skip(original, `it differs from ${rival}. Delete the one that you do not want, and import again.`);
    } else if (why) say(`copied, and left in place, since ${why}. \`kitbag import --force\` takes it over.`);
    else if (isHeldBack) say(`copied, and left in place, since another ${item.kind} of its name or text stays.`);
    else {
      this.#take(original, setup);
      if (item.kind === "skill" && item.name !== basename(original)) {
        say(`moves to a folder called ${item.name}, after its name. Mend any path that leads to the old one.`);
      }
    }
  }

  #content(editor: ManifestEditor, found: readonly Found[]): void {
    const { world } = this.survey;
    const vault = found.find((each) => each.vault)?.vault;
    if (vault && editor.get("vault") === undefined) editor.set("vault", abbreviateHome(vault, world.context.home));
    if (found.length === 0) return;
    const writer = new ContentWriter(this.survey, contentFolder(world, this.kit, editor.profile));
    const byOriginal = Map.groupBy(writer.writeAll(found), ([{ setup, original }]) => `${setup.slot} ${original}`);
    // The kit's copy of what stays is not installed here, so every other original that it stands for must stay too.
    const nameOf = ([{ setup, item }, { name }]: [Found, Placed]): string => `${setup.slot} ${item.kind} ${name}`;
    const originals = [...byOriginal.values()];
    const heldBack = new Set(
      originals.filter((parts) => parts.some(([each, { rival }]) => rival ?? this.reasons.has(each))),
    );
    for (const parts of heldBack) {
      const names = parts.map(nameOf);
      for (const other of originals) if (other.some((part) => names.includes(nameOf(part)))) heldBack.add(other);
    }
    for (const parts of originals) this.#takeOver(parts, heldBack.has(parts));
    world.settle();
  }

  #mayAdopt(path: string): boolean {
    const mayAdopt = this.survey.force || !this.survey.repositoryOf(path);
    if (mayAdopt) this.adopted.add(path);
    return mayAdopt;
  }

  #servers(editor: ManifestEditor, setups: readonly Setup[]): void {
    const { survey } = this;
    const declared = Object.entries(survey.world.profile(this.kit, editor.profile).mcp ?? {});
    const found = setups.flatMap((setup) => findServers(survey, setup));
    const fresh = found.filter(({ name, setup }) =>
      !declared.some(([key, server]) =>
        (server.name ?? key) === name && (server.agents?.includes(setup.installer) ?? true)
      )
    );
    if (fresh.length > 0) editor.set("mcp", withServers(editor.get("mcp"), fresh));
    for (const server of found) {
      const { name, setup, path, variables } = server;
      const stays = !this.#mayAdopt(path) || (!survey.force && (variables.length > 0 || !fresh.includes(server)));
      this.#setLeftInPlace(setup, `server ${name}`, stays);
      if (fresh.includes(server) && JSON.stringify(server.declared).includes(`${survey.world.context.home}/`)) {
        const message = `MCP server ${name} names a path in this home folder, which another machine may not have`;
        survey.notices.push({ level: "warning", path, message });
      }
      if (variables.length === 0) continue;
      const here = stays ? "Here your entry stays as it is, until `kitbag import --force`." : "Set it here too.";
      survey.notices.push({
        level: "warning",
        path,
        message: `MCP server ${name}: the kit has ${
          variables.map((each) => `\${${each}}`).join(", ")
        } for its token; set that on each machine. ${here}`,
      });
    }
  }

  profile(name: string, setups: readonly Setup[], found: readonly Found[]): Edit {
    const { survey, kit } = this;
    const { world } = survey;
    const isNew = !profileNames(world.disk, kit).includes(name);
    const editor = openManifest(world, kit, name);
    const listed = [editor.get("installers") ?? []].flat();
    const installers = setups.map(({ installer }) => installer);
    editor.set("installers", [...new Set([...listed, ...installers])]);
    this.#content(editor, found);
    for (const setup of setups.filter(({ installer }) => installer === "claude")) {
      const rules = `${setup.folder}/rules`;
      if (survey.force && sharesRules(survey, setup) && world.disk.status(world.disk.ownPath(rules))?.type === "link") {
        this.#take(rules, setup);
      }
      const { claude, paths } = withSettings(survey, setup, editor.get("claude"));
      if (paths.length > 0 && !sameJson(claude, editor.get("claude"))) editor.set("claude", claude);
      paths.forEach((path) => this.#mayAdopt(path));
    }
    this.#servers(editor, setups);
    const installed = installsOf(world, world.intent(USER), () => {});
    const missing = setups.filter(({ slot }) => installed.get(slot)?.kit !== kit).map(({ installer }) => installer);
    if (missing.length === 0) return { scopes: [USER] };
    // Only what the user has is installed, so a list that names more is not followed.
    const follows = isNew || listed.length === 0;
    return install(world, { installers: follows ? [] : missing, kit, profile: name });
  }
}

/** Writes the user's agents' configuration to their kit, and installs the kit in its place. */
export function importSetup(world: EditedWorld, options: { kit?: string; force?: boolean }): Edit {
  const survey = new Survey(world, options.force ?? false);
  if (survey.setups.length === 0) {
    throw new KitbagError(Exit.refused, "nothing to import: there is no Claude or Codex folder", {
      remedy: "`kitbag init` starts a kit from the starter.",
    });
  }
  const kit = ownKit(world, options.kit, DEFAULT_PROFILE);
  // What already lives in the kit, through a link, is neither to be copied nor to be taken away.
  const found = survey.setups.flatMap((setup) => findContent(survey, setup)).filter(({ original }) =>
    !isWithin(world.disk.real(kit), world.disk.real(original))
  );
  const job = new SetupImport(survey, kit, reasonsToStay(survey, found));
  const edits = [...Map.groupBy(survey.setups, ({ profile }) => profile)].map(([name, setups]) =>
    job.profile(name, setups, found.filter(({ setup }) => setups.includes(setup)))
  );
  takeOriginals(world.draft, USER, job.originals);
  world.settle();
  for (const path of job.originals.keys()) {
    world.changes.push({
      action: "remove",
      kind: "file",
      path,
      label: "imported; uninstalling puts it back",
      loss: true,
    });
  }
  const never = { level: "info", message: "credentials, history and caches are never copied" } as const;
  return {
    scopes: [USER],
    notices: [...survey.notices, ...edits.flatMap(({ notices = [] }) => notices), never],
    adopts: ({ kind, path }) => kind === "entry" && job.adopted.has(path),
  };
}
