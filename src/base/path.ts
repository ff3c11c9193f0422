// The few functions of `node:path` that kitbag needs. Importing that module loads most of Deno's Node layer, which
// takes longer than a small run.

function partsOf(path: string): string[] {
  const parts: string[] = [];
  for (const part of path.split("/")) {
    const climbs = part === ".." && parts.length > 0 && parts.at(-1) !== "..";
    if (climbs) parts.pop();
    else if (part !== "" && part !== "." && !(part === ".." && isAbsolute(path))) parts.push(part);
  }
  return parts;
}

export function isAbsolute(path: string): boolean {
  return path.startsWith("/");
}

/** Returns the path without `.`, `..` and spare slashes. */
export function normalize(path: string): string {
  // Nearly every path is normal already, and splitting each would take a twentieth of a run.
  if (path !== "" && !/\/\/|\/$|(?:^|\/)\.\.?(?:\/|$)/.test(path)) return path;
  return (isAbsolute(path) ? "/" : "") + partsOf(path).join("/") || ".";
}

export function join(...paths: string[]): string {
  return normalize(paths.filter(Boolean).join("/"));
}

/** Returns where the paths lead, one after the other, from the last absolute one or else the working folder. */
export function resolve(...paths: string[]): string {
  const start = paths.findLastIndex(isAbsolute);
  return start < 0 ? join(Deno.cwd(), ...paths) : join(...paths.slice(start));
}

export function relative(from: string, to: string): string {
  if (isAbsolute(from) && to.startsWith(`${from}/`) && normalize(to) === to) return to.slice(from.length + 1);
  const start = partsOf(resolve(from));
  const end = partsOf(resolve(to));
  let shared = 0;
  while (shared < start.length && start[shared] === end[shared]) shared++;
  return [...start.slice(shared).fill(".."), ...end.slice(shared)].join("/");
}

export function basename(path: string, suffix = ""): string {
  const trimmed = path.endsWith("/") ? path.replace(/\/+$/, "") : path;
  const name = trimmed.slice(trimmed.lastIndexOf("/") + 1);
  return suffix !== "" && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

export function dirname(path: string): string {
  const trimmed = path.endsWith("/") ? path.replace(/(?<=.)\/+$/, "") : path;
  const slash = trimmed.lastIndexOf("/");
  return slash < 0 ? "." : trimmed.slice(0, slash) || "/";
}
