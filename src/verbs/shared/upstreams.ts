import { Disk } from "../../base/disk.ts";
import { type Notice, orElseLater } from "../../base/errors.ts";
import { shellQuote } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";
import { converge } from "../../engine/converge.ts";
import { MachineDraft } from "../../engine/machine.ts";
import type { Edit } from "../../engine/request.ts";
import { followUpstream, type SkillSource, upstreamsOf } from "../../take/upstreams.ts";
import { requestOf } from "./ask.ts";
import type { Call } from "./call.ts";
import type { Took } from "./taking.ts";

/** Makes sources of the skills that a take has just copied, where `npx skills` recorded their repositories. */
export async function followUpstreams(call: Call, { take: { written } }: Took): Promise<Notice[]> {
  const { context, flags } = call;
  const { intact, edited } = await upstreamsOf(new Disk(), context, written);
  const namesIn = ({ skills }: SkillSource): string => firstFew(skills.map(({ name }) => name), 3);
  const copied = (upstream: SkillSource, why: string): Notice => ({
    level: "warning",
    message: `${namesIn(upstream)} of ${upstream.from} went into the kit as a copy, which no update reaches: ${why}. ` +
      `To follow it, delete the copy, push, and run \`kitbag add ${shellQuote(upstream.from)} --save\`.`,
  });
  const notices = edited.map((upstream) => copied(upstream, "it differs from what `npx skills` recorded"));
  const followed: string[] = [];
  for (const upstream of intact) {
    const edit = (machine: MachineDraft): Edit => followUpstream(machine, upstream);
    const request = { ...requestOf(call, { edit }), force: false, canAsk: false, global: true };
    const failure = flags.dryRun
      ? undefined
      : await orElseLater(converge(context, request).then(({ failures }) => failures[0]), (error) => error);
    if (failure) notices.push(copied(upstream, failure.message));
    else followed.push(upstream.from);
  }
  const message = `the skills of ${firstFew(followed, 5)} follow their repositories, as sources of the kit`;
  return followed.length > 0 ? [...notices, { level: "info", message }] : notices;
}
