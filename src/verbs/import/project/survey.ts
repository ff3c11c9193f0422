// What a repository has for agents, and what becomes of each file.
import type { Agent } from "../../../agents/agent.ts";
import { type Notice, orElse } from "../../../base/errors.ts";
import { readGit } from "../../../base/git.ts";
import { dirname, relative } from "../../../base/path.ts";
import { isWithin, projectKit } from "../../../base/paths.ts";
import { counted } from "../../../base/words.ts";
import type { MachineDraft } from "../../../engine/machine.ts";
import { doubtNotices } from "../../../gate/doubt.ts";
import type { Gate } from "../../../gate/mod.ts";
import { SourceTree } from "../../../sources/tree.ts";
import { MOVED } from "../../shared/grouping.ts";

/** Files in such folders are about some other project, or are a skill's own. */
const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|third_party|templates?|fixtures?|testdata|__\w+__|skills)\//;

export class Survey {
  readonly kit: string;
  readonly tree: SourceTree;
  /** What git has or would take, relative to the root. */
  readonly files: string[];
  readonly agents: Set<string> = new Set();
  readonly notices: Notice[] = [];
  readonly #shared: ReadonlySet<string>;
  /** By reason. */
  readonly #left = new Map<string, string[]>();
  readonly #dropped = new Map<string, string[]>();

  constructor(readonly machine: MachineDraft, readonly root: string, readonly gate: Gate) {
    const { disk, context: { env } } = machine;
    [this.kit, this.tree] = [projectKit(root), new SourceTree(disk, root, true)];
    const listed = readGit(disk, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { env, cwd: root });
    const names = listed
      ? new TextDecoder().decode(listed).split("\0")
      : this.tree.walk(root, (name) => name !== "node_modules");
    this.files = [...new Set(names)].filter(Boolean).sort();
    this.#shared = new Set(this.files);
  }

  /** Whether git would give the team this file. What it ignores is one person's, also behind a link that it tracks. */
  #isShared(path: string): boolean {
    return this.#shared.has(relative(this.root, orElse(() => this.machine.disk.real(path)) ?? path));
  }

  /** Whether a file may go into the kit, which the team commits. One that may not is named. */
  admits(path: string): boolean {
    if (!this.#isShared(path)) return this.leave(relative(this.root, path), "git ignores them");
    const { gate, machine: { disk, context: { env } } } = this;
    const file = { path, bytes: disk.bytes(path) ?? new Uint8Array() };
    if (gate.doubtsAboutFile(file).length === 0) return true;
    const committed = `HEAD:./${relative(this.root, disk.real(path))}`;
    const before = readGit(disk, ["cat-file", "blob", committed], { env, cwd: this.root });
    return gate.admits(gate.doubtsAboutFile({ ...file, before }));
  }

  /** The files that match, less those that are not about this project, which are named. */
  matching(pattern: RegExp): string[] {
    return this.files.filter((name) =>
      pattern.test(name) && this.machine.disk.status(this.machine.disk.ownPath(this.path(name)))
    ).filter((name) =>
      !NOT_OURS.test(name.replace(/(?:^|\/)\.\w+\/.*/, "/")) ||
      this.leave(name, "they seem to be about another project")
    ).filter((name) => this.machine.disk.typeOf(this.path(name)) !== "file" || this.admits(this.path(name)));
  }

  path(name: string): string {
    return `${this.root}/${name}`;
  }

  text(name: string): string | undefined {
    return orElse(() => this.tree.text(this.path(name)));
  }

  isLink(name: string): boolean {
    return this.machine.disk.status(this.machine.disk.ownPath(this.path(name)))?.type === "link";
  }

  /** Counts the agent whose own place this is as one of the team's. */
  noteAgentOf(name: string): void {
    const owns = (agent: Agent, isWritten: boolean): boolean => {
      const { rules, skills, subagents, commands, mcp, settings } = agent.project;
      const places = [
        ...rules.filter(({ write }) => write === undefined || !isWritten && name.toLowerCase().includes(agent.id)).map((
          { file, folder },
        ) => file ?? folder),
        ...isWritten ? [] : [...skills, subagents?.folder, commands?.folder, mcp?.file, settings?.file].flat(),
      ];
      return places.some((place) => place && !place.startsWith(".agents/") && isWithin(place, name));
    };
    const { agents } = this.machine;
    const agent = agents.find((each) => owns(each, true)) ?? agents.find((each) => owns(each, false));
    if (agent) this.agents.add(agent.id);
  }

  /** Takes a file or folder off the disk, into a backup. With a reason, it is one that the kit does not hold. */
  remove(name: string, reason?: string): void {
    const { draft, disk, changes } = this.machine;
    const path = disk.ownPath(this.path(name));
    if (!draft.read(path)) return;
    const kind = draft.read(path)?.type === "folder" ? "folder" : "file";
    draft.evict(path);
    for (let folder = dirname(path); folder !== this.root && draft.removeIfEmpty(folder);) folder = dirname(folder);
    changes.push({ action: "remove", kind, path, label: reason ? "goes to a backup" : MOVED });
    if (reason) this.#dropped.getOrInsert(reason, []).push(relative(this.root, path));
  }

  leave(name: string, reason: string): false {
    this.#left.getOrInsert(reason, []).push(name);
    return false;
  }

  allNotices(): Notice[] {
    return [
      ...doubtNotices(this.gate.withheld),
      ...this.notices,
      ...[...this.#dropped].map(([reason, names]): Notice => ({
        level: "warning",
        message: `${counted(names.length, "path")} went to a backup, and not into the kit, since ${reason}: ${
          names.join(", ")
        }`,
      })),
      ...[...this.#left].map(([reason, names]): Notice => ({
        level: "warning",
        message: `left in place, since ${reason}: ${[...new Set(names)].join(", ")}`,
      })),
    ];
  }
}
