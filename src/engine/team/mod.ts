// Loaded only for a project that has a kit or a lock.
export { committedOutput, markedOutput } from "./committed.ts";
export { approvedIn, mayFetch, unapproved } from "./consent.ts";
export { followLock, lockedKit, unusedKeyNotices } from "./kit.ts";
export { settleConflicts } from "./merge.ts";
