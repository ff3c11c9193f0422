import type { Context } from "../../src/base/context.ts";
import { Disk, statusOf } from "../../src/base/disk.ts";
import { hash } from "../../src/base/hash.ts";
import { byText, SHIM } from "../../src/base/paths.ts";
import { removeIfPresent, unwritable } from "../../src/base/write.ts";

/** Where package runners keep what they may delete at any time. */
const RUNNER_CACHE = /\/(?:_npx|dlx|dlx-\d+|bunx-[^/]+)\//;

function packageFiles(folder: string, prefix = ""): string[] {
  return [...Deno.readDirSync(`${folder}/${prefix}`)].filter(({ name }) =>
    !name.startsWith(".") && name !== "node_modules"
  )
    .flatMap(({ name, isDirectory }) => isDirectory ? packageFiles(folder, `${prefix}${name}/`) : prefix + name).sort(
      byText,
    );
}

/** Where a shim finds kitbag and Deno: where they are, or, for what runs from a cache, a copy in kitbag's home. */
export function lastingProgram({ program: { root, deno }, kitbagHome }: Context): Context["program"] {
  const digest = (): string =>
    hash(packageFiles(root).map((name) => name + hash(Deno.readFileSync(`${root}/${name}`))).join());
  return {
    root: RUNNER_CACHE.test(root) ? `${kitbagHome}/runtime/kitbag-${digest().slice(0, 12)}` : root,
    deno: RUNNER_CACHE.test(deno) ? `${kitbagHome}/runtime/deno-${Deno.version.deno}` : deno,
  };
}

/** Keeps what the present shim runs too: a hook may be running it, and an undo would bring that shim back. */
function removeOldCopies(kitbagHome: string, lasting: Context["program"]): void {
  const disk = new Disk();
  const shim = disk.text(kitbagHome + SHIM) ?? "";
  const inUse = [lasting.deno, lasting.root, shim].join();
  for (const name of disk.list(`${kitbagHome}/runtime`)) {
    if (!inUse.includes(`/runtime/${name}`)) removeIfPresent(`${kitbagHome}/runtime/${name}`);
  }
}

/** Makes those copies. Like the store they are kitbag's own stock, named by content, and too large to journal. */
export function copyProgramOutOfCache(context: Context): void {
  const { program, kitbagHome } = context;
  const lasting = lastingProgram(context);
  const temp = `${kitbagHome}/runtime/partial`;
  function copy(target: string, fill: () => void): void {
    if (statusOf(target)) return;
    try {
      Deno.mkdirSync(`${kitbagHome}/runtime`, { recursive: true });
      fill();
      Deno.renameSync(temp, target);
    } catch (error) {
      removeIfPresent(temp);
      throw unwritable(target, error);
    }
  }
  removeOldCopies(kitbagHome, lasting);
  copy(lasting.deno, () => {
    try {
      // A hard link outlives the cache as well as a copy does, and saves 100 MB.
      Deno.linkSync(program.deno, temp);
    } catch {
      Deno.copyFileSync(program.deno, temp);
    }
  });
  copy(lasting.root, () => {
    for (const name of packageFiles(program.root)) {
      Deno.mkdirSync(`${temp}/${name}`.replace(/\/[^/]+$/, ""), { recursive: true });
      Deno.copyFileSync(`${program.root}/${name}`, `${temp}/${name}`);
    }
  });
}
