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

/** A profile's colours, as numbers of the terminal's 256. Green, yellow and red are for how full something is. */
export const PROFILE_COLORS = {
  blue: 33,
  purple: 135,
  teal: 37,
  pink: 205,
  orange: 172,
  indigo: 63,
  magenta: 164,
  sky: 74,
};
