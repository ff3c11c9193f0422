// Preloaded into kitbag. Below HOME, the disk ignores case and keeps each name as it was first spelled, as a Mac's does.
const [root, readDir] = [Deno.env.get("HOME"), Deno.readDirSync];

function spelledIn(folder, name) {
  try {
    return [...readDir(folder)].find((entry) => entry.name.toLowerCase() === name.toLowerCase())?.name ?? name;
  } catch {
    return name;
  }
}

function onDisk(path) {
  if (typeof path !== "string" || !path.startsWith(`${root}/`)) return path;
  return path.slice(root.length + 1).split("/").reduce((folder, name) => `${folder}/${spelledIn(folder, name)}`, root);
}

const ONE_PATH = "lstat stat open readFile readTextFile readDir readLink writeFile writeTextFile mkdir remove chmod";
const PATH_ARGUMENTS = {
  ...Object.fromEntries(ONE_PATH.split(" ").map((name) => [name, [0]])),
  rename: [0, 1],
  symlink: [1],
};
for (const [name, places] of Object.entries(PATH_ARGUMENTS)) {
  const real = Deno[`${name}Sync`];
  Deno[`${name}Sync`] = (...args) => real(...args.map((each, index) => places.includes(index) ? onDisk(each) : each));
}
