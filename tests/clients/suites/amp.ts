import { isCarried } from "../../../src/agents/loading/findings.ts";
import { assert, skill } from "../../support/home.ts";
import { WATER } from "../content.ts";
import { clientTest } from "../harness.ts";
import { fullKit, HOOKED_KIT, SERVER_LOG } from "../kit.ts";

const NO_PUSH = { tool: "Bash", matches: { cmd: "git push*" }, action: "reject" };

for (const [folder, env] of [[".config/amp", {}], ["elsewhere/amp", { XDG_CONFIG_HOME: "elsewhere" }]]) {
  clientTest(
    "amp",
    `servers and the hook load from ~/${folder}, and the user's settings stay`,
    async (home, client) => {
      if (env.XDG_CONFIG_HOME) home.env.XDG_CONFIG_HOME = home.path(env.XDG_CONFIG_HOME);
      const kit = fullKit(home, client.mock);
      home.write({ ...kit, "profiles/default.yaml": `${kit["profiles/default.yaml"]}hooks: [session-start]\n` }, "kit");
      home.write({ [`${folder}/settings.jsonc`]: `// Mine.\n${JSON.stringify({ "amp.permissions": [NO_PUSH] })}\n` });
      await home.run(["install", "amp", "--kit", home.path("kit"), "-y"]);

      assert.match(await client.run(["permissions", "list"]), /reject.*git push/);
      await client.run(["mcp", "doctor"], { env: { WATER } });
      assert.deepEqual([home.read(SERVER_LOG), client.mock.mcpHeaders[0]?.["x-water"]], [WATER, WATER]);
      assert.match(await client.run(["plugins", "list"]), /kitbag-session-start/);
    },
  );
}

clientTest("amp", "doctor names the skills that it lists", async (home, { run }) => {
  home.write(HOOKED_KIT, "kit");
  const odd = ["my_skill", "v1.2-notes"];
  for (const name of odd) home.write({ [`kit/skills/${name}/SKILL.md`]: skill(name) });
  home.write({ ".config/amp/skills/own-place/SKILL.md": skill("own-place") });
  await home.run(["install", "amp", "--kit", home.path("kit"), "-y"]);
  const { skills: listed } = JSON.parse(await run(["skill", "list", "--json"]));
  const { agents: [{ skills }] } = await home.runJson("doctor -a amp");
  const isListed = ({ name }) => listed.some((each) => each.name === name);
  assert.equal(skills.length, 4);
  assert.deepEqual(skills.filter(isCarried), skills.filter(isListed));
  assert.deepEqual(skills.filter(isListed).map(({ name }) => name).sort(), ["brew-oolong", "own-place"]);
});
