type Entry = { main(args: readonly string[]): number | Promise<number> };

/** What runs beside an agent has its own entry file, which `bin/run.sh` starts directly. */
const ENTRIES: Record<string, () => Promise<Entry>> = {
  "launch": () => import("../runtime/launch/main.ts"),
  "statusline": () => import("../runtime/statusline/main.ts"),
  "mcp-serve": () => import("../runtime/mcp_serve.ts"),
  "hook session-start": () => import("../runtime/session_start/main.ts"),
  "hook guard": () => import("../runtime/guard/main.ts"),
  "hook nudge": () => import("../runtime/nudge/main.ts"),
};

/** Sends a command line to the least code that can answer it, and gives the exit code. */
export async function dispatch(typed: readonly string[]): Promise<number> {
  const argv = typed[0] === "help" ? [...typed.slice(1), "--help"] : typed;
  const count = argv[0] === "hook" ? 2 : 1;
  const words = argv.slice(0, count).join(" ");
  const entry = Object.hasOwn(ENTRIES, words) ? ENTRIES[words] : undefined;
  if (entry) return await (await entry()).main(argv.slice(count));
  if (argv[0] === "sync") return await (await import("./sync.ts")).runSync(argv);
  return await (await import("./app.ts")).runApp(argv);
}
