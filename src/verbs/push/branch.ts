import { Disk, statusOf } from "../../base/disk.ts";
import { Exit, type ExitCode, KitbagError, type Notice, orElseLater } from "../../base/errors.ts";
import { git, type RunOptions } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { isLitter } from "../../base/litter.ts";
import { isWithin } from "../../base/paths.ts";
import { secretFileKind } from "../../base/secret_files.ts";
import { Checkout } from "../../kit/checkout.ts";
import { checkoutFault, gitCommand } from "../../sources/away.ts";
import { CONTENT_FOLDERS } from "../../sources/kinds.ts";

const KIT_FOLDERS = [...CONTENT_FOLDERS, "content", "files", "instructions", "modes", "native", "patches", "profiles"];

/** The branch that a kit is on, and where it is pushed. Git runs here as the user's own. */
export class Branch extends Checkout {
  remote = "";
  /** Its full name on the remote. */
  ref = "";
  /** A push goes to other addresses than a fetch, or to further ones. */
  hasPushUrls = false;
  /** The branches that the remote has listed in this run. Git remembers others, even of an earlier address. */
  remoteBranches: string[] = [];

  /** Throws, before anything has changed, if the kit cannot be committed and pushed. */
  static async of(kit: string, options: RunOptions): Promise<Branch> {
    const stop = (message: string, remedy: string, exit: ExitCode = Exit.usage): KitbagError =>
      new KitbagError(exit, message, { path: kit, remedy });
    const [disk, command] = [new Disk(), (...args: string[]): string => gitCommand(kit, ...args)];
    const [root, fault] = [workTreeOf(disk, kit)?.root, checkoutFault(disk, kit)];
    if (!root) throw stop("is in no git repository", `Run ${command("init")}, then push again.`);
    if (fault) throw stop(fault.reason, fault.remedy, Exit.conflict);
    const branch = new Branch(kit, root, { ...options, asUser: true });
    const [config = "", name, ...identities] = await Promise.all([
      branch.ask("config", "-z", "--get-regexp", "^(remote|branch)\\."),
      branch.ask("symbolic-ref", "-q", "--short", "HEAD"),
      branch.ask("var", "GIT_AUTHOR_IDENT"),
      branch.ask("var", "GIT_COMMITTER_IDENT"),
    ]);
    if (!name) throw stop("is on no branch (a detached HEAD)", `Go back to yours with ${command("switch", "BRANCH")}.`);
    const settings = new Map(config.split("\0").map((entry) => entry.split("\n") as [string, string]));
    const remotes = [...new Set(settings.keys().flatMap((key) => /^remote\.(.+)\.\w+$/.exec(key)?.slice(1) ?? []))];
    const [upstream, merged] = ["remote", "merge"].map((key) => settings.get(`branch.${name}.${key}`));
    const remote = [upstream, "origin", ...remotes.length === 1 ? remotes : []].find((each) =>
      remotes.includes(each ?? "")
    );
    if (!remote) {
      throw stop(
        "has no remote to push to",
        `Make an empty private repository, and run ${command("remote", "add", "origin", "GIT-URL")}.`,
      );
    }
    if (!identities.every(Boolean)) {
      const remedy = "Run `git config --global user.name NAME` and `git config --global user.email ADDRESS`.";
      throw stop("cannot be committed, since git does not know who you are", remedy);
    }
    branch.remote = remote;
    branch.hasPushUrls = settings.has(`remote.${remote}.pushurl`) || config.split(`remote.${remote}.url\n`).length > 2;
    branch.ref = remote === upstream && merged || `refs/heads/${name}`;
    return branch;
  }

  /** Line endings are never converted, since a script must reach each machine as it was written. */
  override git(args: readonly string[], more: Partial<RunOptions> = {}): Promise<string> {
    return super.git(this.kit === this.root ? ["-c", "core.autocrlf=false", ...args] : args, more);
  }

  get name(): string {
    return `${this.remote}/${this.ref.replace("refs/heads/", "")}`;
  }

  /** The kit's files that are changed, or new and not ignored, by their path from the root. */
  async uncommitted(): Promise<string[]> {
    const args = [
      "--no-optional-locks",
      "status",
      "--porcelain",
      "-z",
      "-uall",
      "--no-renames",
      "--ignore-submodules=dirty",
      "--",
      ".",
    ];
    return (await this.git(args, { cwd: this.kit })).split("\0").filter(Boolean).map((entry) => entry.slice(3));
  }

  /**
   * Has git see the files that only the user's own ignore list hides, and that a manifest names or an install needs.
   * Without them the commit would break every other machine.
   */
  async addIgnoredByUser(): Promise<void> {
    const list = async (...settings: string[]): Promise<string[]> =>
      (await this.git([...settings, "ls-files", "-z", "--others", "--ignored", "--exclude-standard"], {
        cwd: this.kit,
      })).split("\0");
    const isNeeded = (name: string): boolean =>
      KIT_FOLDERS.some((folder) => name.startsWith(`${folder}/`)) && !isLitter(name) && !secretFileKind(name) &&
      !/(?:^|\/)(?:node_modules|\.venv|\.idea|\.vscode)\//.test(name);
    const hidden = (await list()).filter(isNeeded);
    const byKit = new Set(hidden.length > 0 ? await list("-c", "core.excludesFile=") : []);
    const names = hidden.filter((name) => !byKit.has(name));
    if (names.length > 0) await this.git(["--literal-pathspecs", "add", "-f", "-N", "--", ...names], { cwd: this.kit });
  }

  async #firstNotIgnored(names: readonly string[]): Promise<string | undefined> {
    for (const name of names.filter((each) => statusOf(`${this.root}/${each}`)?.type === "file")) {
      if (await this.ask("check-ignore", "--no-index", "--", `./${name}`) === undefined) return name;
    }
  }

  /**
   * Has git see the files of each folder that is a repository of its own, as a cloned skill is. Git would commit only
   * that repository's commit id, which no other machine can fetch. One file in the index makes it a folder like any other.
   */
  async enterRepositories(uncommitted: readonly string[]): Promise<boolean> {
    let hasEntered = false;
    for (const folder of uncommitted.filter((name) => name.endsWith("/"))) {
      const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
      const names = (await git(listing, { env: this.options.env, cwd: `${this.root}/${folder}` })).split("\0");
      const first = await this.#firstNotIgnored(names.map((name) => folder + name));
      if (first === undefined) continue;
      const nothing = (await this.git(["hash-object", "-w", "/dev/null"])).trim();
      await this.git(["update-index", "--add", "--cacheinfo", "100644", nothing, first]);
      hasEntered = true;
    }
    return hasEntered;
  }

  /** Warns if a clone of the remote would get another branch than this one. */
  async otherDefaultNotice(): Promise<Notice[]> {
    const head = /^ref: (\S+)\tHEAD\n\w/.exec(await this.ask("ls-remote", "--symref", this.remote, "HEAD") ?? "")?.[1];
    if (head === undefined || head === this.ref) return [];
    const [own, usual] = [this.ref, head].map((ref) => ref.replace("refs/heads/", ""));
    const message = `goes to the branch ${own}, and the remote's default branch is ${usual}. ` +
      `\`kitbag init\` finds it there unless ${usual} holds a kit too, and a plain \`git clone\` needs -b ${own}.`;
    return [{ level: "info", path: this.kit, message }];
  }

  async #hasStagedBeside(withheld: readonly string[]): Promise<boolean> {
    if (this.kit === this.root && withheld.length === 0) return false;
    const listing = ["diff", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z"];
    const staged = (await this.git(listing)).split("\0").filter(Boolean);
    const kit = new Disk().real(this.kit);
    return staged.some((name) => withheld.includes(name) || !isWithin(kit, `${this.root}/${name}`));
  }

  /** Commits the kit alone, less the `withheld` paths from the root. What is staged beside it stays staged. */
  async commit(message: string, withheld: readonly string[]): Promise<void> {
    const paths = ["--", ".", ...withheld.map((name) => `:(top,exclude,literal)${name}`)];
    await orElseLater(
      this.git(["add", "-A", ...paths], { cwd: this.kit })
        .then(() => this.#hasStagedBeside(withheld))
        // With paths, git cannot commit a folder that has taken a file's place.
        .then((only) =>
          this.git(["commit", "-q", "-m", message, ...only ? ["--only", ...paths] : []], { cwd: this.kit })
        ),
      async (error) => {
        // What looked changed may be the same to git, once it is added.
        if ((await this.uncommitted()).every((name) => withheld.includes(name))) return;
        const remedy = `Your changes are in the kit. ${
          gitCommand(this.kit, "commit", ".")
        } shows all that git says. Mend that, and push again.`;
        throw new KitbagError(Exit.refused, `could not be committed: ${error.message}`, { path: this.kit, remedy });
      },
    );
  }
}
