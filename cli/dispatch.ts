/** Sends a command line to the least code that can answer it, and gives the exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  return await (await import("./app.ts")).runApp(argv);
}
