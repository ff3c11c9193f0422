/** One key of a profile's manifest. */
export interface ManifestPlace {
  kit: string;
  profile: string;
  key: readonly string[];
}

/**
 * Where an artifact comes from, and so how a change to it goes back. It is plain data, so that a sync loads no code
 * for the way back.
 */
export type Origin =
  /** One file or folder of the user's kit. `declared` is the manifest's key that lists it, unless it is an item. */
  | { via: "copy"; path: string; declared?: ManifestPlace; isTemplate?: boolean }
  /** Several files in a row, as in a block of rules. */
  | { via: "joined"; paths: readonly string[] }
  /** One value in the layers that `declared` lists, or else in the file at `path`. */
  | { via: "entry"; path: string; declared?: ManifestPlace }
  /** One server of a manifest, as `agent` gets it. */
  | { via: "server"; path: string; declared: ManifestPlace; agent: string }
  /** An item of someone else's source, by the path that a person knows. An edit goes back as a patch. */
  | { via: "fetched"; path: string }
  /** Worked out from `path` in a way that cannot be reversed. A change to it is kept, and has to be made there. */
  | { via: "derived"; path: string }
  /** kitbag's own, such as a shim or its hook. One that is deleted is put back. */
  | { via: "made" };

export const MADE: Origin = { via: "made" };

/** Returns the files or folders that an origin names. */
export function pathsOf(origin: Origin | undefined): readonly string[] {
  if (!origin || origin.via === "made") return [];
  return origin.via === "joined" ? origin.paths : [origin.path];
}

/** Whether the user's kit holds it, so that an equal thing on the disk is the same thing. */
export function isOwn({ via }: Origin): boolean {
  return via === "copy" || via === "entry" || via === "server";
}
