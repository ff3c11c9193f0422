// What a client loads when it shares the disk with the other agents, and with the user's own files.
import { assert } from "../support/home.ts";
import { content, timesListed } from "./content.ts";
import { assertDoctorAgrees } from "./doctor.ts";
import { assertSent, clientTest, declarationOf } from "./harness.ts";
import { HOOKED_KIT, PROMPTS } from "./kit.ts";

/** The agents that share a disk in these tests, beside the one that is asked. */
const OTHERS = ["claude", "codex", "gemini", "copilot", "opencode", "pi", "qwen", "cline"];
const OWN = "Our shop closes at five.";

/** `exceptions` gives, by case, how often the client gets our `rules`, our `prompts` or the user's `own` text. */
export function sharingTests(id, exceptions = {}) {
  const agent = declarationOf(id);
  const all = [...new Set([...OTHERS, agent.id])];
  const readsClaudeMd = (scope) => Number(agent[scope].rules.some(({ file }) => file?.endsWith("CLAUDE.md")));
  const cases = {
    home: {
      name: "all in one home",
      install: [...all, "-g"],
      file: ".claude/CLAUDE.md",
      own: Number(["claude", "opencode"].includes(agent.id)),
    },
    project: { name: "all in one project", install: [...all, "-p"], own: 0 },
    // The AGENTS.md that Codex needs hides CLAUDE.md from Pi and OpenCode, so it carries a copy.
    besideOwn: { name: "all beside a CLAUDE.md", install: [...all, "-p"], file: "shop/CLAUDE.md", own: 1 },
    alone: {
      name: "alone beside a CLAUDE.md",
      install: [agent.id, "-p"],
      file: "shop/CLAUDE.md",
      own: readsClaudeMd("project"),
    },
  };
  for (const [key, usual] of Object.entries(cases)) {
    const { name, install, file, own, rules = 1, prompts = 1 } = { ...usual, ...exceptions[key] };
    clientTest(id, `${name}: our text arrives, and none of the user's is hidden`, async (home, { ask }) => {
      home.write(HOOKED_KIT, "kit");
      if (file) home.write({ [file]: `${OWN}\n` });
      await home.run(["install", ...install, "--kit", home.path("kit"), "-y"]);
      const sent = await ask();
      assertSent(sent, { ...content(rules), [PROMPTS.join("\n\n")]: prompts, [OWN]: own });
      assert.equal(timesListed(sent), 1);
      const { findings } = await assertDoctorAgrees(home, id, sent);
      assert.equal(findings.some(({ code }) => code === "twice"), rules > 1);
    });
  }
}
