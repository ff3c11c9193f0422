// `doctor` says what would load. Here that is held against what a client sent.
import { isCarried } from "../../src/agents/loading/findings.ts";
import { assert, skill } from "../support/home.ts";
import { assertSent, clientTest, declarationOf } from "./harness.ts";
import { HOOKED_KIT } from "./kit.ts";
import { agentOf } from "./table.ts";

/** What shows in a request when an item of the kit has arrived. */
function signOf(home, { kind, name }) {
  if (kind === "skill") return name;
  const folder = kind === "prompt" ? "prompts/session-start" : "rules";
  return /(\w+ \w+\.)\n$/.exec(home.read(`kit/${folder}/${name}.md`))[1];
}

/** Asserts that the kit's items and the skills that `doctor` calls loaded are those sent, and gives its report. */
export async function assertDoctorAgrees(home, id, { text }) {
  const { agents: [report] } = await home.runJson(`doctor -a ${agentOf(id)}`);
  assert.ok(report.items.length > 0);
  const items = [...report.items, ...report.skills.map((each) => ({ ...each, kind: "skill" }))]
    .filter(({ path }) => !path?.includes("/.system/"));
  const namesOf = (chosen) => [...new Set(chosen.map(({ kind, name }) => `${kind} ${name}`))].sort();
  assert.deepEqual(
    namesOf(items.filter(isCarried)),
    namesOf(items.filter((item) => text.includes(signOf(home, item)))),
  );
  return report;
}

/** Each is refused by some clients and taken by others. */
const FLAWED_SKILLS = {
  "flawed-bom/SKILL.md": `\uFEFF${skill("flawed-bom", "Has a mark.")}`,
  "flawed-colon/SKILL.md": skill("flawed-colon", "Use when: ever."),
  "flawed-long/SKILL.md": skill("flawed-long", "Long. ".repeat(230)),
  "flawed-link/real.md": skill("flawed-link", "Is a link."),
  "flawed-link/SKILL.md": { link: "real.md" },
  "flawed-odd_name/SKILL.md": skill("flawed-odd_name", "Has an odd name."),
  "group/flawed-nested/SKILL.md": skill("flawed-nested", "Lies deep."),
};

export function brokenHomeTest(id) {
  const { id: agent, home: { default: folder }, user } = declarationOf(id);
  const at = (declared) => declared.replace("{home}", folder).slice("~/".length);
  clientTest(id, "doctor agrees in a broken home", async (home, { ask }) => {
    home.write(HOOKED_KIT, "kit");
    await home.run(["install", agent, "--kit", home.path("kit"), "-y"]);
    const [rules] = user.rules;
    if (rules.hiddenBy?.length) home.write({ [at(rules.hiddenBy[0])]: "Mine alone.\n" });
    else home.remove(at(rules.file ?? rules.folder));
    home.remove(".agents/kitbag/bin/kitbag");
    home.write(FLAWED_SKILLS, at(user.skills[0]));

    const sent = await ask();
    assertSent(sent, { "Warm the pot first.": 0, "Greet the guest.": 0 });
    const { tier, skills } = await assertDoctorAgrees(home, id, sent);
    assert.equal(tier, 2);
    for (const name of new Set(sent.text.match(/flawed-[a-z_]+/g))) {
      assert.ok(skills.some((each) => each.name === name), `doctor does not know of ${name}`);
    }
    await home.run(`doctor -a ${agent} --expect tea`, { code: 1 });
  });
}
