import type { Context } from "../../base/context.ts";
import { Disk } from "../../base/disk.ts";
import { orElseLater } from "../../base/errors.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { counted, firstFew } from "../../base/words.ts";
import type { PulledKit } from "../../engine/kit_pulls.ts";
import { gitIn } from "../../kit/repository.ts";
import { Store } from "../../sources/store.ts";
import { previewTake } from "../../take/mod.ts";
import { attempt } from "../entry.ts";

// Works out what this machine has not pushed, for the banner of the next session. No session waits for this.

async function localChangesOf(context: Context, kit: string): Promise<{ name: string; path: string }[]> {
  return (await orElseLater(previewTake(context, { kit })))?.offers ?? [];
}

export async function noteUnpushed(context: Context, { kit, key }: PulledKit): Promise<void> {
  const disk = new Disk();
  const ask = async (...args: string[]): Promise<string[]> =>
    (await orElseLater(gitIn(kit, ["--no-optional-locks", ...args], { env: context.env })) ?? "").split(/[\0\n]/)
      .filter(Boolean);
  const root = workTreeOf(disk, kit)?.root;
  const uncommitted = (await ask("status", "--porcelain", "-z", "--no-renames", "--", ".")).map((entry) =>
    entry.slice(3)
  );
  const commits = await ask("log", "--format=%ct", "--no-merges", "@{upstream}..HEAD", "--", ".");
  const changes = [
    ...await localChangesOf(context, kit),
    ...uncommitted.map((name) => ({ name, path: `${root}/${name}` })),
  ];

  const store = new Store(context.kitbagHome);
  const { unpushed: _unpushed, unpushedSince, ...record } = store.record(disk, key);
  const names = [
    ...new Set(changes.map(({ name }) => name)),
    ...commits.length > 0 ? [counted(commits.length, "commit")] : [],
  ];
  const times = [
    ...changes.map(({ path }) => attempt(() => Deno.statSync(path).mtime?.getTime())),
    ...commits.map((seconds) => Number(seconds) * 1000),
    unpushedSince === undefined ? undefined : Date.parse(unpushedSince),
  ];
  const since = new Date(Math.min(context.now.getTime(), ...times.filter((time) => time !== undefined)));
  store.saveRecord(key, {
    ...record,
    ...names.length > 0 && { unpushed: firstFew(names, 3), unpushedSince: since.toISOString() },
  });
}
