// Many editors, and `sed -i`, save a copy in the place of a link. That edit belongs in the file that the link led to.
import { listedFiles, type OwnFile } from "../../agents/repository/own_file.ts";
import { linkTo } from "../../agents/repository/reach.ts";
import { readGit } from "../../base/git.ts";
import { relative } from "../../base/path.ts";
import { decodeLossily } from "../../base/text.ts";
import type { MachineDraft } from "../../engine/machine.ts";
import { mergeTexts } from "../../formats/merge.ts";
import type { Audience } from "./audience.ts";

/** Returns the file's text as it was when the link was replaced. */
function textThen({ disk, env, root }: Audience["context"], file: OwnFile, link: string): string | undefined {
  const git = (...args: string[]): string => decodeLossily(readGit(disk, args, { env, cwd: root }));
  const name = `:(literal)${relative(root, link)}`;
  const isCommitted = git("ls-tree", "HEAD", "--", name).startsWith("100");
  const commit = isCommitted ? git("log", "-1", "--format=%H^", "--diff-filter=T", "--", name).trim() : "HEAD";
  return commit && git("cat-file", "blob", `${commit}:./${file.key}`) || undefined;
}

/** Moves each such edit to its file. The copy goes, so that the plan makes the link again. Tells whether any did. */
export function takeEditedLinks(machine: MachineDraft, { context, listed, team }: Audience): boolean {
  const { disk } = context;
  let hasTaken = false;
  for (const { file, agents } of listedFiles(listed, context).filter(({ file }) => file.kind === "rule")) {
    const links = team.flatMap((agent) => agents.includes(agent.id) && linkTo(agent, file, context)?.path || []);
    for (const path of new Set(links.filter((each) => disk.status(each)?.type === "file"))) {
      const theirs = machine.disk.text(file.path) ?? "";
      const base = textThen(context, file, path) ?? theirs;
      const merged = mergeTexts(file.path, { base, ours: disk.text(path) ?? "", theirs });
      if (merged === undefined) continue;
      machine.write(file.path, merged, { label: `the edit of ${relative(context.root, path)}` });
      machine.draft.evict(path);
      machine.settle();
      hasTaken = true;
    }
  }
  return hasTaken;
}
