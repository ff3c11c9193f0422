import { assert } from "../../support/home.ts";
import { contentTests, WATER } from "../content.ts";
import { brokenHomeTest } from "../doctor.ts";
import { clientTest } from "../harness.ts";
import { fullKit, SERVER_LOG } from "../kit.ts";
import { sharingTests } from "../sharing.ts";

contentTests("dsh");
// It reads CLAUDE.md, and the copy of it that Pi and OpenCode need.
sharingTests("dsh", { besideOwn: { own: 2 } });
brokenHomeTest("dsh");

clientTest("dsh", "it starts with names that it would refuse, beside the user's own script", async (home, client) => {
  const kit = fullKit(home, client.mock);
  kit["profiles/default.yaml"] = kit["profiles/default.yaml"].replace('"kettle"', '"a.b-kettle"')
    .replace('"urn"', `"${"urn".repeat(14)}"`).replace('"${WATER}"', JSON.stringify('"`+${NOPE:-cold} ${WATER}'));
  home.write(kit, "kit");
  const own = `{ serverName: own, transport: streamable-http, url: !!js "'${client.mock.url}' + '/mcp'" }`;
  const rows = `- insert:\n    - { id: own, name: "@deepseek-ai/dsh-mcp-client", config: ${own} }\n`;
  home.write({ ".dsh/cordis.patch.yml": rows });
  await home.run(["install", "dsh", "--kit", home.path("kit"), "-y"]);
  await client.ask({ env: { WATER } });
  assert.equal(home.read(SERVER_LOG), `"\`+cold ${WATER}`);
  assert.deepEqual(new Set(client.mock.mcpHeaders.map((each) => each["x-water"])), new Set([WATER, undefined]));
});
