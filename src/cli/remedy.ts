import type { KitbagError } from "../base/errors.ts";
import { type FlagName, longName } from "../verbs/shared/flags.ts";
import { type Verb, VERBS } from "../verbs/table.ts";

/** Most verbs plan all that is installed, so a refusal can offer a flag that only `add` or `install` takes. */
export function sayWhereFlagsGo(failure: KitbagError, verb: Verb): void {
  const { remedy = "" } = failure.details;
  if (remedy.includes("`kitbag add ")) return;
  const prose = remedy.replace(/`[^`]*`/g, "");
  const [ofAdd, ofInstall] = [VERBS.add?.flags ?? [], VERBS.install?.flags ?? []];
  const offered = [...new Set([...ofAdd, ...ofInstall])].filter((flag) =>
    !verb.flags.includes(flag) && new RegExp(`--${longName(flag)}(?![\\w-])`).test(prose)
  );
  const homeOf = (flag: FlagName): string =>
    !ofAdd.includes(flag)
      ? "`kitbag install`"
      : ofInstall.includes(flag)
      ? "`kitbag install` for your kit, and `kitbag add SOURCE` for an added source"
      : "`kitbag add SOURCE`, or the source's entry in your manifest";
  const lines = [...Map.groupBy(offered, homeOf)].map(([home, flags]) =>
    `${flags.map((flag) => `--${longName(flag)}`).join(", ")}: use ${home}.`
  );
  if (lines.length > 0) failure.details.remedy = [remedy, ...lines].join("\n");
}
