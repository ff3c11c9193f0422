/** Sends a command line to the least code that can answer it, and gives the exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  if (argv[0] === "--version" || argv[0] === "-V") {
    const { version } = JSON.parse(Deno.readTextFileSync(new URL("../deno.json", import.meta.url)));
    console.log(argv.includes("--json") ? JSON.stringify({ ok: true, changes: [], notices: [], version }) : version);
    return 0;
  }
  return await (await import("./app.ts")).runApp(argv);
}
