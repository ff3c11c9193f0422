import type { Cause, Remedy } from "./errors.ts";
import { firstFew } from "./words.ts";

export interface Notice {
  /** `edited`: a hand edit was kept. `waiting`: an unattended run left a change to a person. */
  level: "info" | "warning" | "edited" | "waiting";
  message: string;
  path?: string;
  cause?: Cause;
  /** Follows the message when it is shown. */
  remedy?: Remedy;
}

/** Everything that waits for a person is one notice. */
export function foldWaiting(notices: readonly Notice[]): Notice[] {
  const waiting = [...new Set(notices.filter(({ level }) => level === "waiting").map(({ message }) => message))];
  if (waiting.length === 0) return [...notices];
  const named = firstFew(waiting, 5);
  const message =
    `what can run or grant something waits for you (${named}). Review it with \`kitbag sync -n\`, then run \`kitbag sync\`.`;
  return [...notices.filter(({ level }) => level !== "waiting"), { level: "waiting", message }];
}
