import { messageOf } from "../../base/errors.ts";
import { adr, type Check, type CheckContext, drift, prompts, subagentModel, track, type Verdict } from "./checks.ts";
import { vaultHub } from "./vault_hub.ts";

export const CHECKS: Readonly<Record<string, Check>> = {
  "subagent-model": subagentModel,
  "drift": drift,
  "track": track,
  "prompts": prompts,
  "vault-hub": vaultHub,
  "adr": adr,
};

/** An offer, which is made once in each clone. */
export const SAID_ONCE = ["track"];

export interface CheckResult extends Verdict {
  name: string;
}

const PATIENCE_MS = 1000;

/** Runs every check at once. One that throws or overruns becomes a warning, and stops no other. */
export function runChecks(context: CheckContext, checks = CHECKS): Promise<CheckResult[]> {
  const deadline = AbortSignal.timeout(PATIENCE_MS);
  const overrun = new Promise<never>((_, reject) =>
    deadline.onabort = () => reject(new Error(`no answer in ${PATIENCE_MS} ms`))
  );
  return Promise.all(
    Object.entries(checks).map(async ([name, check]) => {
      try {
        return { name, ...await Promise.race([check(context), overrun]) };
      } catch (error) {
        return { name, status: "warn", message: `the check failed: ${messageOf(error)}. Run \`kitbag doctor\`.` };
      }
    }),
  );
}
