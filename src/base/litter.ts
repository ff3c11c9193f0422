// What macOS, editors and interpreters leave beside a person's files. It is never imported, installed or pushed.

/** In the syntax of `.gitignore`. */
export const LITTER = [
  ...[".DS_Store", "._*", ".AppleDouble", ".LSOverride", ".Spotlight-V100", ".Trashes", ".fseventsd", "*.icloud"],
  ...["Thumbs.db", "*.swp", "*.swo", "*.swx", "*~", ".#*", "[#]*#", "*.kate-swp", ".goutputstream-*", "4913"],
  ...["*.orig", "*.rej", "*.bak", "*.tmp", "__pycache__", "*.pyc", ".pytest_cache", ".ruff_cache", ".mypy_cache"],
];

const NAMES = LITTER.map((glob) => glob.replaceAll(".", "\\.").replaceAll("*", "[^/]*"));
const IN_PATH = new RegExp(`(?:^|/)(?:${NAMES.join("|")}|Icon\\r)(?:/|$)`);

/** Whether a relative path is litter, or lies in a folder of it. */
export function isLitter(path: string): boolean {
  return IN_PATH.test(path);
}
