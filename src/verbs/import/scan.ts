import { relative } from "node:path";
import { slotOf } from "../../../installers/mod.ts";
import { absolutePath, type Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { askGit } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import type { Notice } from "../../base/notice.ts";
import { readReceipts } from "../../core/receipts.ts";
import { folderFor } from "../../engine/installs.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { ScopeInstalls } from "../../engine/scope_installs.ts";
import { DEFAULT_PROFILE } from "../../kit/kit.ts";
import { slug } from "../../sources/item.ts";
import { USER } from "../../state/state.ts";

/** One agent's folder, as the user has it. */
export interface Setup {
  installer: "claude" | "codex";
  profile: string;
  slot: string;
  folder: string;
}

/** The way on from an original and a copy that differ. */
export const CHOOSE = "Delete the one that you do not want, and import again.";

/** Other tools keep `~/.claude-*` folders too. One of these shows that Claude itself uses the folder. */
const SIGNS_OF_CLAUDE = [
  "CLAUDE.md",
  "settings.json",
  ".claude.json",
  "provider.env",
  "rules",
  "skills",
  "agents",
  "commands",
];

function isUsedByClaude(disk: Disk, folder: string): boolean {
  return SIGNS_OF_CLAUDE.some((sign) => disk.typeOf(`${folder}/${sign}`));
}

/** The profile that a folder of this name in the home folder would be. */
function profileCalled(name: string): string | undefined {
  const profile = /^\.claude-([^/]+)$/.exec(name)?.[1];
  return profile && profile === slug(profile) && profile !== DEFAULT_PROFILE ? profile : undefined;
}

/** Whether `CLAUDE_CONFIG_DIR` merely selects one `~/.claude-NAME` beside `~/.claude`, and does not move Claude. */
export function selectsProfile(disk: Disk, { env, home, cwd }: Context): boolean {
  const selected = env.CLAUDE_CONFIG_DIR && relative(home, absolutePath(env.CLAUDE_CONFIG_DIR, home, cwd));
  return Boolean(selected && profileCalled(selected)) && isUsedByClaude(disk, `${home}/.claude`);
}

/** What an import knows of the machine, and what it has to say. */
export class ImportScan {
  readonly notices: Notice[] = [];
  readonly setups: Setup[];
  /** By variable, the token that it stands in for. It is empty for one that is in use for an unknown token. */
  readonly tokens = new Map<string, string>();
  readonly #written: Set<string>;

  constructor(readonly machine: MachineDraft, readonly force: boolean) {
    const receipts = Object.values(readReceipts(machine.draft)[USER]?.artifacts ?? {});
    this.#written = new Set(
      receipts.map(({ path, part }) =>
        part?.kind === "entry" ? [path, ...part.key, JSON.stringify(part.item)].join("\0") : part ? "" : path
      ),
    );
    this.setups = this.#findSetups();
  }

  #findSetups(): Setup[] {
    const { machine } = this;
    const { disk, context: { home } } = machine;
    const { installs } = new ScopeInstalls(machine, USER);
    const setup = (installer: Setup["installer"], profile: string, folder: string): Setup => {
      const slot = slotOf({ installer, profile });
      const installed = installs.find((each) => each.slot === slot);
      return { installer, slot, profile: installed?.profile.name ?? profile, folder: installed?.folder ?? folder };
    };
    const [claude, codex] = (["claude", "codex"] as const).map((installer) =>
      setup(installer, DEFAULT_PROFILE, folderFor(machine, installer) ?? "")
    );
    for (const each of [claude, codex]) {
      const usual = each && folderFor(machine, each.installer, {});
      if (!usual || disk.list(usual).length === 0 || disk.real(usual) === disk.real(each.folder)) continue;
      this.skip(usual, `the default profile's folder is ${each.folder}`);
    }
    const named = disk.list(home).filter((name) => /^\.claude-./.test(name)).flatMap((name) => {
      const [profile, folder] = [profileCalled(name), `${home}/${name}`];
      if (disk.typeOf(folder) !== "folder" || disk.real(folder) === disk.real(claude?.folder ?? "")) return [];
      return profile && isUsedByClaude(disk, folder)
        ? [setup("claude", profile, folder)]
        : this.skip(folder, "it does not look like a Claude profile");
    });
    const exists = (...paths: string[]): boolean => paths.some((path) => disk.typeOf(path));
    return [
      ...claude && exists(claude.folder, `${home}/.claude.json`) ? [claude] : [],
      ...codex && exists(codex.folder, `${home}/.agents/skills`) ? [codex] : [],
      ...named,
    ];
  }

  skip(path: string, reason: string): [] {
    this.warn(path, `skipped: ${reason}`);
    return [];
  }

  warn(path: string, message: string): void {
    this.notices.push({ level: "warning", path, message });
  }

  warnOfHomePath(path: string, what: string): void {
    this.warn(path, `${what} names a path in this home folder, which another machine may not have`);
  }

  /** Whether nobody but its owner may read it. */
  isPrivate(path: string): boolean {
    const { disk } = this.machine;
    return ((disk.status(disk.real(path))?.mode ?? 0) & 0o044) === 0;
  }

  isOurs(path: string): boolean {
    return this.#written.has(this.machine.disk.ownPath(path)) || /\/kitbag-[^/]+$/.test(path);
  }

  isOurEntry(path: string, key: readonly string[], item?: unknown): boolean {
    return this.#written.has([this.machine.disk.real(path), ...key, JSON.stringify(item)].join("\0"));
  }

  /** The git work tree that `path` lives in. A home folder that is one counts only for the files that it tracks. */
  repositoryOf(path: string): string | undefined {
    const { disk, context: { home, env } } = this.machine;
    const real = disk.real(path);
    const root = workTreeOf(disk, real)?.root;
    if (root === undefined || !`${disk.real(home)}/`.startsWith(root === "/" ? root : `${root}/`)) return root;
    const args = ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", relative(root, real)];
    // Without git there is no telling, and leaving a file in place loses nothing.
    return askGit(disk, args, { env, cwd: root }) === false ? undefined : root;
  }
}
