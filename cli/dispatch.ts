type Entry = { main(args: readonly string[]): number | Promise<number> };

/** What runs beside an agent has its own entry file, which `bin/run.sh` starts directly. */
const ENTRIES: Record<string, () => Promise<Entry>> = {
  launch: () => import("../runtime/launch/main.ts"),
  statusline: () => import("../runtime/statusline/main.ts"),
};

/** Sends a command line to the least code that can answer it, and gives the exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  const [verb = "", ...rest] = argv;
  const entry = Object.hasOwn(ENTRIES, verb) ? ENTRIES[verb] : undefined;
  if (entry) return await (await entry()).main(rest);
  return await (await import("./app.ts")).runApp(argv);
}
