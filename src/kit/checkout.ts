import { Disk } from "../base/disk.ts";
import { orElseLater } from "../base/errors.ts";
import { git, readBlobs, type RunOptions } from "../base/git.ts";
import { headStamp } from "./repository.ts";

/** The git work tree that carries a kit, which may be one of its folders. */
export class Checkout {
  constructor(readonly kit: string, readonly root: string, readonly options: RunOptions) {}

  /** In the repository's root, unless `more` says otherwise. */
  git(args: readonly string[], more: Partial<RunOptions> = {}): Promise<string> {
    return git(args, { ...this.options, cwd: this.root, ...more });
  }

  /** Git's answer, or nothing if it says no. */
  async ask(...args: string[]): Promise<string | undefined> {
    return (await orElseLater(this.git(args)))?.trim();
  }

  async lines(...args: string[]): Promise<string[]> {
    return (await this.git(args)).split("\n").filter(Boolean);
  }

  /** Git is started only for a branch that has no file of its own, as one that is packed. */
  async head(): Promise<string | undefined> {
    const stamp = headStamp(new Disk(), this.root);
    return /^[\da-f]{40,}$/.test(stamp) ? stamp : await this.ask("rev-parse", "-q", "--verify", "HEAD");
  }

  async has(commit: string): Promise<boolean> {
    return await this.ask("cat-file", "-e", commit) !== undefined;
  }

  blobs(names: readonly string[]): Promise<(Uint8Array | undefined)[]> {
    return readBlobs(names, { ...this.options, cwd: this.root });
  }

  async contains(commit: string, tip = "HEAD"): Promise<boolean> {
    return await this.ask("merge-base", "--is-ancestor", commit, tip) !== undefined;
  }

  async signsCommits(): Promise<boolean> {
    return await this.ask("config", "--bool", "commit.gpgsign") === "true";
  }
}
