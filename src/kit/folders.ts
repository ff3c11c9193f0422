import type { Disk } from "../base/disk.ts";
import { orElse } from "../base/errors.ts";
import { mainRootOf, workTreeOf } from "../base/git_folder.ts";
import { distinct } from "../base/lists.ts";
import { isWithin } from "../base/paths.ts";

/** One entry of a profile's `folders`, as an absolute path. */
export interface Binding {
  profile: string;
  folder: string;
}

/**
 * The innermost bindings that hold `cwd`; more than one where profiles claim the same folder. A linked work tree goes
 * with its repository, wherever it lies, unless a binding names the work tree itself or a folder in it.
 */
export function bindingsAt<B extends Binding>(disk: Disk, bindings: readonly B[], cwd: string): B[] {
  if (bindings.length === 0) return [];
  const real = bindings.map((binding) => ({ binding, at: orElse(() => disk.real(binding.folder)) ?? binding.folder }));
  const holding = (path: string): typeof real => {
    const around = real.filter(({ at }) => isWithin(at, path));
    return around.filter(({ at }) => !around.some((other) => other.at.length > at.length));
  };
  const [here, tree] = [disk.real(cwd), orElse(() => workTreeOf(disk, cwd))];
  const own = holding(here);
  const repository = mainRootOf(tree);
  const isNamed = own.some(({ at }) => tree && isWithin(tree.root, at));
  const inherited = tree && repository && !isNamed ? holding(repository + here.slice(tree.root.length)) : [];
  const found = (inherited.length > 0 ? inherited : own).map(({ binding }) => binding);
  return distinct(found, (binding) => binding.profile);
}
