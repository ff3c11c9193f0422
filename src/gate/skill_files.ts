// What a skill is made of. Programs also leave their data in a skill's folder, and that is not the user's set-up.
import type { Disk } from "../base/disk.ts";

const TEXT_FOR_THE_MODEL = /\.(?:mdx?|mdc|markdown|txt|rst|adoc|dot|mmd|tex|j2|jinja2?|hbs|liquid|tm?pl|template)$/i;
const CODE =
  /\.(?:sh|bash|zsh|fish|ps1|bat|cmd|pyi?|rb|pl|lua|[cm]?[jt]sx?|go|rs|java|kts?|swift|[ch]|[ch]pp|cs|php|r|exs?|scala|dart|zig|nix|tf|sql|jq|awk|applescript|html?|s?css|vue|svelte|astro|xsd|proto|graphql|example|sample)$/i;
/** Files that describe code or the skill itself. */
const MANIFEST =
  /(?:^|\/)(?:LICEN[CS]E[^/]*|NOTICE|README|VERSION|[Mm]akefile|Dockerfile|Justfile|Gemfile|go\.(?:mod|sum)|(?:package(?:-lock)?|tsconfig|deno|plugin|hooks|evals|metadata|[^/]*(?:schema|manifest|lintrc))\.json|(?:pyproject|Cargo)\.toml|pnpm-lock\.yaml|(?:uv|poetry|yarn|bun|deno|Cargo|Gemfile)\.lock|\.git(?:ignore|keep|attributes)|\.python-version|agents\/openai\.yaml)$/;

/** Whether a file of a skill is text for the model, or code. */
export function isTextOrCode(path: string, bytes: Uint8Array): boolean {
  const hasShebang = bytes[0] === 0x23 && bytes[1] === 0x21;
  return hasShebang || [TEXT_FOR_THE_MODEL, CODE, MANIFEST].some((kind) => kind.test(path));
}

/** Whether a folder holds installed packages. A Python environment can have any name, and is known by its files. */
export function isPackageFolder(disk: Disk, folder: string): boolean {
  return /\/(?:node_modules|\.venv|site-packages)$/.test(folder) ||
    ["pyvenv.cfg", "conda-meta"].some((name) => disk.typeOf(`${folder}/${name}`));
}
