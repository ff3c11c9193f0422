import { withoutBom } from "../../base/text.ts";
import type { Client, LiveQuestion } from "../clients.ts";
import { distrust, layers } from "./config.ts";
import { hookApproval } from "./hooks.ts";
import { descriptionsRemedy, isManualSkill, skillSwitch } from "./skills.ts";

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value.replaceAll("\r\n", "\n")];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

const question: LiveQuestion = {
  args: ["debug", "prompt-input", "hi"],
  hasRule(answer, { status, text, whole }) {
    // Where a file is cut may differ by a character or a line ending, so its first half stands for it.
    const sought = withoutBom(status === "cut" ? text.slice(0, text.length / 2) : whole).trim();
    return stringsIn(answer).some((each) => each.includes(sought));
  },
  hasSkill: (answer, { name }) => stringsIn(answer).some((text) => text.includes(`\n- ${name}: `)),
};

export const codexClient: Client = {
  layers,
  distrust,
  hookApproval,
  skillSwitch,
  isManualSkill,
  descriptionsRemedy,
  question,
};
