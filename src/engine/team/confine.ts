import { Exit, KitbagError } from "../../base/errors.ts";
import { absolutePath, projectKit } from "../../base/paths.ts";
import { nativeOf, type Profile } from "../../kit/profile.ts";
import { SourceTree } from "../../sources/tree.ts";
import type { Machine } from "../machine.ts";
import type { SourceRef } from "../source_refs.ts";

/** Throws if the kit names, or links to, anything outside the project. */
export function confine(
  { disk, context, agentIds }: Machine,
  root: string,
  profile: Profile,
  refs: readonly SourceRef[],
): void {
  const kit = projectKit(root);
  const named = [
    kit,
    ...refs.flatMap(({ location }) => location.type === "folder" ? location.path : []),
    ...agentIds.flatMap((id) => nativeOf(profile, id).settings ?? []).flatMap((layer) =>
      typeof layer === "string" ? absolutePath(layer, context.home, kit) : []
    ),
  ];
  const tree = new SourceTree(disk, root, true);
  const outside = named.find((path) => tree.leavesSource(path)) ??
    tree.walk(kit).map((name) => `${kit}/${name}`).find((path) => tree.leavesSource(path));
  if (outside === undefined) return;
  throw new KitbagError(Exit.refused, `reaches ${outside}, which is not a part of the project`, {
    path: profile.path ?? kit,
    remedy: "Copy what it needs into the kit.",
  });
}
