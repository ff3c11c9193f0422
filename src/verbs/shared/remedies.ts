// Most verbs plan all that is installed, so a refusal can offer a flag that only `add` or `install` takes.
import type { KitbagError, Notice, Remedy } from "../../base/errors.ts";
import { shownNotice } from "../../base/output.ts";
import { flagNamed } from "../../runtime/entry.ts";
import { flagsOf, type Verb, VERBS } from "../table.ts";
import type { Result } from "./call.ts";

function takes(verb: Verb | undefined, flags: readonly string[]): boolean {
  return flags.every((flag) => verb && flagNamed(flagsOf(verb), `--${flag}`));
}

/** The command that takes these flags. Nothing for a flag such as --force, which only affects the run that it is given to. */
function placeOf(flags: readonly string[]): string | undefined {
  if (takes(VERBS.sync, flags)) return undefined;
  const [inAdd, inInstall] = [takes(VERBS.add, flags), takes(VERBS.install, flags)];
  if (inAdd && inInstall) return "`kitbag install` for your kit, or `kitbag add SOURCE` for an added source";
  return inAdd ? "`kitbag add SOURCE`, or in the source's entry in your manifest" : "`kitbag install`";
}

/** The lines that a verb may print for these remedies. With no verb, they are for one that takes none of the flags. */
export function offered(remedies: readonly Remedy[], verb?: Verb): string[] {
  return remedies.flatMap(({ text, flags = [] }) => {
    if (takes(verb, flags)) return text;
    const place = verb?.startsKit ? undefined : placeOf(flags);
    return place === undefined ? [] : `With ${place}: ${text}`;
  });
}

export function fitFailure(failure: KitbagError, verb?: Verb): KitbagError {
  return failure.with({ remedy: offered(failure.remedies, verb) });
}

/** A notice as it is shown, with its remedy in its message. */
export function fitNotice(notice: Notice, verb?: Verb): Notice {
  const [text = ""] = offered(notice.remedy ? [notice.remedy] : [], verb);
  return shownNotice({ ...notice, remedy: { text } });
}

export function fitResult(result: Result, verb: Verb): Result {
  const failures = result.failures?.map((failure) => fitFailure(failure, verb));
  return {
    ...result,
    failures,
    notices: result.notices?.map((notice) => ({ ...fitNotice(notice, verb), cause: notice.cause })),
  };
}
