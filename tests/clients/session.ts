// What the session-start hook brings to a client.
import { assert } from "../support/home.ts";
import { assertSent, clientTest, declarationOf } from "./harness.ts";
import { HOOKED_KIT, PROMPTS } from "./kit.ts";

const COMPOSED = PROMPTS.join("\n\n");

/** `isLate`: the client neither waits for its hook nor hears it, so a changed rule reaches only the next session. */
export function sessionTests(id, { isLate = false } = {}) {
  const agent = declarationOf(id);

  clientTest(id, "session prompts arrive once, with the user's hook and the project's", async (home, { ask }) => {
    home.write(HOOKED_KIT, "kit");
    home.write({
      "profiles/default.yaml": HOOKED_KIT["profiles/default.yaml"],
      "prompts/session-start/30-till.md": "Count the till.\n",
    }, "shop/team");
    await home.run(["install", agent.id, "-g", "--kit", home.path("kit"), "-y"]);
    await home.run(["install", agent.id, "-p", "--kit", "team", "-y"]);
    const isInFile = Object.entries(home.snapshot()).some(([path, bytes]) =>
      !path.startsWith("kit/") && bytes.includes(PROMPTS[0])
    );
    assert.equal(isInFile, agent.session?.channel === undefined);
    assertSent(await ask(), { [COMPOSED]: 1, "Count the till.": 1 });
  });

  const which = isLate ? "next session" : "first request";
  clientTest(id, `a rule changed upstream arrives in the ${which}`, async (home, { ask }) => {
    await home.commit("team", { "rules/milk.md": "Milk goes in first.\n" });
    await home.run(`add file://${home.path("team")} --rule --add-hook --cooldown 0 -a ${agent.id} -g -y`);
    await home.commit("team", { "rules/milk.md": "Milk goes in last.\n" });
    if (isLate) {
      // The harness ends what a client leaves running, so this shell stays until the hook has written.
      const script = `"$@" && until grep -rq "goes in last" ${agent.home.default}/rules; do sleep 0.2; done`;
      await ask({ command: ["sh", "-c", script, "sh", agent.id] });
    }
    // It has loaded the old line, and the hook quotes that as withdrawn.
    const old = agent.session?.readsRulesFirst ? 2 : 0;
    assertSent(await ask(), { "Milk goes in last.": 1, "Milk goes in first.": old });
  });
}
