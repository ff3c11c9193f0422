import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { type Notice, orElse } from "../../base/errors.ts";
import { cloneOf, remotesOf, workTreeOf } from "../../base/git_folder.ts";
import { valueAt } from "../../base/json.ts";
import { dirname, relative } from "../../base/path.ts";
import { shellQuote } from "../../base/paths.ts";
import { isCredential } from "../../base/secrets.ts";
import { existingKit } from "../../edit/kit/own_kit.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { parseData } from "../../formats/data.ts";
import { taken } from "./profile.ts";

/** Returns where this kitbag came from, as npm takes it, if another machine can reach that. */
function packageAddress(disk: Disk, { program: { root }, env }: Context): string | undefined {
  const clone = cloneOf(disk, root);
  const [remote] = clone?.root === disk.real(root) ? remotesOf(disk, clone) : [];
  const ofClone = remote && `git+${remote.replace(/^([^/:]+):(?!\/\/)/, "ssh://$1/")}`;
  const lock = orElse(() => parseData(disk.text(`${dirname(root)}/.package-lock.json`) ?? "", "json"));
  const ofNpm = valueAt(lock, ["packages", "node_modules/kitbag", "resolved"]);
  return [env.KITBAG_PACKAGE, ofClone, ofNpm].filter((each) => typeof each === "string")
    .find((address) => /^(?:git\+)?(?:https?|ssh):\/\//.test(address) && !isCredential(address));
}

/** It goes to the top of the kit's repository, where dev containers look for it. */
export function newInstallScript(machine: MachineDraft, typedKit: string | undefined): Edit {
  const { disk, context } = machine;
  const kit = disk.real(existingKit(machine, typedKit));
  const root = workTreeOf(disk, kit)?.root ?? kit;
  const top = root === disk.real(context.home) ? kit : root;
  const path = `${top}/install.sh`;
  if (disk.status(path)) {
    throw taken(path).with({ remedy: "Move it away, or have it call `kitbag init --kit DIR --apply`." });
  }
  const address = packageAddress(disk, context);
  const text = (disk.text(`${context.program.root}/templates/install.sh`) ?? "")
    .replace("@KIT@", () => shellQuote(relative(top, kit) || ".")).replace(
      "@PACKAGE@",
      () => address ? shellQuote(address) : "",
    );
  machine.write(path, text, { label: "install script", executable: true });
  const notice: Notice = address ? { level: "info", message: `where kitbag is missing, it installs ${address}` } : {
    level: "warning",
    path,
    message:
      "this kitbag came from no address that a container can reach. Write one after `package=`, or set KITBAG_PACKAGE there.",
  };
  return { scopes: [], notices: [notice] };
}
