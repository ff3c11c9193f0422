// Installs kitbag as a user would, and the programs that it is compared with.
import { resolve } from "node:path";

const PEERS = {
  chezmoi: "2.70.0",
  "@cometix/ccline-linux-x64": "1.1.2",
  "@kaitranntt/ccs": "7.79.1",
};
const ROOT = resolve(import.meta.dirname ?? ".", "../..");
const FOR_THE_REGISTRY =
  /^(?:PATH|NODE_EXTRA_CA_CERTS|SSL_CERT_\w+|CURL_CA_BUNDLE|DENO_CERT|NPM_CONFIG_REGISTRY|(?:HTTPS?|NO)_PROXY)$/i;

/** Kept between runs, since the peers are pinned. */
export const TOOLS = Deno.env.get("KITBAG_BENCH_TOOLS") ??
  `${Deno.env.get("TMPDIR") ?? "/tmp"}/kitbag-bench-${Deno.uid()}`;

export function exists(path: string): boolean {
  try {
    return Boolean(Deno.lstatSync(path));
  } catch {
    return false;
  }
}

export function remove(path: string): void {
  if (exists(path)) Deno.removeSync(path, { recursive: true });
}

function must(command: string, args: string[], cwd = TOOLS): string {
  const passed = Object.entries(Deno.env.toObject()).filter(([name]) => FOR_THE_REGISTRY.test(name));
  const env = { ...Object.fromEntries(passed), HOME: `${TOOLS}/home`, DENO_DIR: `${TOOLS}/deno` };
  const { success, stdout, stderr } = new Deno.Command(command, { args, cwd, env, clearEnv: true }).outputSync();
  if (!success) throw new Error(`${command} ${args.join(" ")} failed:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout).trim();
}

export function installTools(): void {
  Deno.mkdirSync(`${TOOLS}/home`, { recursive: true });
  const { chezmoi, ...fromNpm } = PEERS;
  if (!exists(`${TOOLS}/conda/bin/gh`)) {
    must("micromamba", ["create", "-q", "-y", "-p", `${TOOLS}/conda`, "-c", "conda-forge", `chezmoi=${chezmoi}`, "gh"]);
  }
  if (!exists(`${TOOLS}/node_modules/.bin/ccs`)) {
    must("npm", [
      "install",
      "--prefix",
      TOOLS,
      "--ignore-scripts",
      ...Object.entries(fromNpm).map((entry) => entry.join("@")),
    ]);
  }
  const tarball = must("npm", ["pack", "--silent", "--pack-destination", TOOLS], ROOT).split("\n").at(-1);
  must("npm", [
    "install",
    "-g",
    "--prefix",
    `${TOOLS}/kitbag`,
    "--ignore-scripts",
    "--prefer-offline",
    `${TOOLS}/${tarball}`,
  ]);
}

export function toolPath(): string {
  const node = must("node", ["-p", "path.dirname(process.execPath)"]);
  return [`${TOOLS}/kitbag/bin`, `${TOOLS}/conda/bin`, `${TOOLS}/node_modules/.bin`, node, "/usr/bin", "/bin"].join(
    ":",
  );
}
