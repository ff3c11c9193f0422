const LONGEST_NAME = 200;

/** Returns the name of a root's folder below `projects/`. Two roots can have the same, so none follows from a name. */
export function projectFolderName(root: string): string {
  const name = root.replace(/[^a-zA-Z0-9]/g, "-");
  if (name.length <= LONGEST_NAME) return name;
  const sum = root.split("").reduce((total, unit) => (total * 31 + unit.charCodeAt(0)) | 0, 0);
  return `${name.slice(0, LONGEST_NAME)}-${Math.abs(sum).toString(36)}`;
}
