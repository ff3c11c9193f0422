import { git } from "../../base/git.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { isCredential, maskText } from "../../base/secrets.ts";
import { tryDecode } from "../../base/text.ts";
import { PLACEHOLDERS } from "../../kit/credentials.ts";
import type { Inspection, Problem } from "./inspection.ts";

const KEPT_FOR_SECRETS =
  /(?:\.env|\.pem|(?:^|\/)(?:\.env\.\w+|\.envrc|\.netrc|\.npmrc|auth\.json|\.c(?:redentials|laude)\.json|id_\w+))$/;

/**
 * A known token's shape is always an error. A value that only its place gives away, in a URL or under a name such as
 * `password`, has the level `byPlace`, since in prose and code it is often an example.
 */
export function checkCredentials(
  inspection: Inspection,
  path: string,
  content: string | Uint8Array,
  byPlace: Problem["level"],
): void {
  const text = typeof content === "string" ? content : content.includes(0) ? "" : tryDecode(content) ?? "";
  for (const [index, written] of text.split("\n").entries()) {
    const line = PLACEHOLDERS.reduce((rest, word) => rest.replace(new RegExp(`=${word}\\s*$`), "="), written)
      .replace(/\{\{.*?\}\}/g, "${variable}");
    if (maskText(line) === line) continue;
    const level = isCredential(line.replace(/:\/\/|[?&]/g, " ")) ? "error" : byPlace;
    inspection.add(
      level,
      { path, line: index + 1 },
      `${level === "error" ? "holds" : "may hold"} a credential, and this file is shared`,
      "Take it out. If it is only an example, list the file under ignore in lint.yaml.",
    );
  }
}

/** Files that no profile installs are pushed all the same, so those with a telling name are read too. */
export async function checkStrayCredentials(inspection: Inspection): Promise<void> {
  const { machine: { disk, context: { env } }, folder } = inspection;
  if (!workTreeOf(disk, folder)) return;
  const listed = await git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { env, cwd: folder })
    .catch((error) => inspection.addFault(error, { path: folder }, "warning") ?? "");
  for (
    const path of listed.split("\0").filter((name) => KEPT_FOR_SECRETS.test(name)).map((name) => `${folder}/${name}`)
  ) {
    if (disk.status(path)?.type !== "file") continue;
    inspection.attempt({ path }, () => checkCredentials(inspection, path, disk.bytes(path) ?? "", "error"));
  }
}
