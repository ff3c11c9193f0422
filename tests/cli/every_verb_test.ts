// What holds for every verb.
import { assert, knownFault } from "../support/home.ts";
import { stubClaude } from "../support/stub_claude.ts";

knownFault("--dry-run and --json may stand before a verb that runs beside an agent", async (home) => {
  stubClaude(home);
  assert.equal((await home.run("-n launch")).out, (await home.run("launch -n")).out);
  assert.deepEqual(JSON.parse((await home.run("--json statusline")).out), await home.runJson("statusline"));
});
