// An owner names who wants an artifact. Receipts store these words, so they keep their spelling.

/** Owns whatever a profile installs, so that a profile that cannot be read freezes all of it. */
export function profileOwner(profile: string): string {
  return `profile ${profile}`;
}

/** Owns what a profile brings whichever of its installers is installed, such as its dotfiles. */
export function profileWideOwner(profile: string): string {
  return `files of ${profile}`;
}

/** Each source freezes on its own, and for each install, so that a missing source cannot block an uninstall. */
export function sourceOwner(installOwner: string, sourceId: string): string {
  return `${installOwner} < ${sourceId}`;
}

export function isSourceOwner(owner: string, sourceId: string): boolean {
  return owner.endsWith(sourceOwner("", sourceId));
}

/** Owns what one install has for a tracked repository. `root` is that of a clone, or of one of its work trees. */
export function trackedOwner(slot: string, root: string): string {
  return sourceOwner(`clone for ${slot}`, root);
}

/** The reverse of `trackedOwner`. */
export function trackedOwnerOf(owner: string): { slot: string; root: string } | undefined {
  const [, slot, root] = /^clone for (\S+) < (.+)$/s.exec(owner) ?? [];
  return slot && root ? { slot, root } : undefined;
}
