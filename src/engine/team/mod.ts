// Loaded only for a project that has a kit or a lock.
export { approvedIn, mayFetch } from "./approvals.ts";
export { committedOutput, markedOutput } from "./committed.ts";
export { unapproved } from "./consent.ts";
export { isEqualButUnmarked } from "./generated.ts";
export { followLock, lockedKit, unusedKeyNotices } from "./kit.ts";
export { settleConflicts } from "./merge.ts";
