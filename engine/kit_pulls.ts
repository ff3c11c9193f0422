import { Disk } from "../core/disk.ts";
import { hash } from "../core/hash.ts";
import { tryLock } from "../core/lock.ts";
import { cooldownMs } from "../kit/config.ts";
import { wasCloned } from "../kit/repository.ts";
import { Store } from "../sources/store.ts";
import { kitsInUse, pullKits } from "./kit_git.ts";
import type { World } from "./world.ts";

/** A kit that `init GIT-URL` cloned, which is pulled unattended, on the same cooldown as a source. */
export interface ClonedKit {
  kit: string;
  /** Its fetch record's place in the store. */
  key: string;
  dueAt: number;
  /** Why it was last not pulled. */
  error?: string;
}

export function clonedKits(world: World): ClonedKit[] {
  const store = new Store(world.context.kitbagHome);
  return kitsInUse(world).filter((kit) => wasCloned(world.disk, kit)).map((kit) => {
    const key = `kit-${hash(kit).slice(0, 12)}`;
    const { attemptedAt, error } = store.record(world.disk, key);
    return {
      kit,
      key,
      error,
      dueAt: attemptedAt === undefined ? 0 : Date.parse(attemptedAt) + cooldownMs(world.config),
    };
  });
}

export async function pullDueKits(world: World): Promise<void> {
  const { context } = world;
  const store = new Store(context.kitbagHome);
  for (const { kit, key } of clonedKits(world).filter(({ dueAt }) => dueAt <= context.now.getTime())) {
    Deno.mkdirSync(store.folderFor(key), { recursive: true, mode: 0o700 });
    using lock = tryLock(`${store.folderFor(key)}/lock`);
    if (!lock) continue;
    const { failures: [failure] } = await pullKits(context, [kit], false);
    store.saveRecord(key, {
      ...store.record(new Disk(), key),
      attemptedAt: context.now.toISOString(),
      error: failure?.located,
    });
  }
}
