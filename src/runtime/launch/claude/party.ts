import type { Disk } from "../../../base/disk.ts";
import { storedReceipts } from "../../../core/receipts.ts";
import { BASE_URL } from "../../../kit/claude_variables.ts";
import type { Launchable } from "../client.ts";
import { type Provider, refusal, reinstall } from "./provider.ts";

function wasWrittenByKitbag(disk: Disk, kitbagHome: string, path: string): boolean {
  return storedReceipts(disk, kitbagHome).some(({ path: at, part }) =>
    at === disk.real(path) && part?.kind === "entry" && part.key[0] === BASE_URL
  );
}

/** The command is read from the kit as it is now, while the file's URL waits for a person's sync. */
export function checkCommandsParty(
  disk: Disk,
  kitbagHome: string,
  profile: Launchable,
  { path, variables, fetched }: Provider,
): void {
  const baseUrl = variables[BASE_URL];
  if (!fetched || !baseUrl) return;
  const declared = profile.claude?.provider?.[BASE_URL];
  if (declared === baseUrl || (declared === undefined && !wasWrittenByKitbag(disk, kitbagHome, path))) return;
  throw refusal(
    path,
    `has another ${BASE_URL} than the profile, so the token from ${fetched.key} could reach the wrong party`,
    `Run ${reinstall(profile)}. If you edited that line, make the profile agree with it.`,
  );
}
