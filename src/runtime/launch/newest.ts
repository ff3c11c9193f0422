/** Returns the files by when they were last written, the newest first. */
export function newest(paths: readonly string[]): string[] {
  return paths.map((path) => ({ path, time: Deno.lstatSync(path).mtime?.getTime() ?? 0 }))
    .sort((a, b) => b.time - a.time).map(({ path }) => path);
}
