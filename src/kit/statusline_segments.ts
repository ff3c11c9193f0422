// The statusline loads this file, so it imports nothing.
export const STATUSLINE_SEGMENTS = [
  "profile",
  "mode",
  "model",
  "project",
  "branch",
  "context",
  "cost",
  "limits",
] as const;

export type Segment = (typeof STATUSLINE_SEGMENTS)[number];
