import { Disk } from "./disk.ts";
import { Exit, KitbagError, orElse } from "./errors.ts";
import { absolutePath } from "./paths.ts";

/** Everything that a run takes from its process. */
export interface Context {
  home: string;
  kitbagHome: string;
  cwd: string;
  env: Readonly<Record<string, string | undefined>>;
  now: Date;
  os: "linux" | "macos";
  hostname: string;
  /** Where this kitbag and its Deno are. */
  program: { root: string; deno: string };
}

export function contextOfProcess(): Context {
  const env = Deno.env.toObject();
  if (!env.HOME?.startsWith("/")) {
    const remedy = "Set HOME and run this again.";
    throw new KitbagError(Exit.usage, "HOME is not set to an absolute path", { remedy });
  }
  const home = absolutePath(env.HOME, "", "");
  const cwd = Deno.cwd();
  return {
    home,
    kitbagHome: absolutePath(env.KITBAG_HOME || "~/.agents/kitbag", home, cwd),
    cwd,
    env,
    now: new Date(),
    os: Deno.build.os === "darwin" ? "macos" : "linux",
    hostname: Deno.hostname(),
    program: { root: Deno.realPathSync(`${import.meta.dirname}/../..`), deno: Deno.execPath() },
  };
}

export function programVersion({ program }: Context): string {
  return JSON.parse(Deno.readTextFileSync(`${program.root}/deno.json`)).version;
}

/** A command that starts this very kitbag, bundled or not, where it is on no PATH. */
export function programWords({ program: { deno, root } }: Context): string[] {
  return ["/bin/sh", "-c", 'deno=$0 root=$1; shift; . "$root/bin/run.sh"', deno, root];
}

export function placesOnPath({ env }: Context, command: string): string[] {
  return (env.PATH ?? "").split(":").filter((folder) => folder.startsWith("/")).map((folder) => `${folder}/${command}`);
}

/** The executable that a shell would run for `command`. */
export function findOnPath(context: Context & { disk?: Disk }, command: string): string | undefined {
  // Through the plan's disk where there is one, so that a remembered run notices a new program.
  const { disk = new Disk() } = context;
  return placesOnPath(context, command).find((path) => isExecutable(disk, path));
}

export function isExecutable(disk: Disk, path: string): boolean {
  const status = orElse(() => disk.status(disk.real(path)));
  return status?.type === "file" && (status.mode & 0o111) !== 0;
}
