import { createHash } from "node:crypto";
import { contentTests } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { importTest } from "../import.ts";
import { sessionTests } from "../session.ts";
import { sharingTests } from "../sharing.ts";

/** What Gemini CLI records when a person accepts a subagent. */
function acceptSubagent(home) {
  const hash = createHash("sha256").update(home.read("shop/.gemini/agents/tea-taster.md")).digest("hex");
  home.write({ ".gemini/acknowledgments/agents.json": JSON.stringify({ [home.cwd]: { "tea-taster": hash } }) });
}

contentTests("gemini", { approve: acceptSubagent });
// It reads neither CLAUDE.md nor the copy in AGENTS.md.
sharingTests("gemini", { besideOwn: { own: 0 } });
sessionTests("gemini");
brokenHomeTest("gemini");
importTest("gemini", ["native/gemini.json"]);
