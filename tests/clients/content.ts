// What every client must do with an install.
import { isCarried } from "../../src/agents/loading/findings.ts";
import { assert } from "../support/home.ts";
import { assertDoctorAgrees } from "./doctor.ts";
import { assertSent, clientTest, declarationOf } from "./harness.ts";
import { fullKit, SERVER_LOG } from "./kit.ts";

export const WATER = "from-the-well";

/** A skill's body is read only on use. */
export const content = (times) => ({
  "Warm the pot first.": times,
  "Butter to the edges.": times,
  "Steep for four minutes.": 0,
});

/** Counts the description, or the name where a client sends only that. A name in a path is no entry of the list. */
export function timesListed({ text }) {
  return (text.match(/Brews a pot of oolong\./g) ?? text.match(/(?<!\/)brew-oolong(?!\/)/g))?.length ?? 0;
}

/**
 * The declaration says what to expect. The options say how the client differs from the rest:
 * - `command`: what `ask` needs to run the command `pour`, or false if that takes a terminal
 * - `readTool`: its tool for reading a file, if that brings in a path-scoped rule
 * - `approve`: what a person does before a project's servers and subagents load
 */
export function contentTests(id, { command = { message: "/pour Alice" }, readTool, approve } = {}) {
  const agent = declarationOf(id);
  for (const [scope, flag] of [["user", "-g"], ["project", "-p"]]) {
    const { rules: [{ scoping }], subagents, commands, pluginRows, mcp = pluginRows } = agent[scope];
    clientTest(id, `all of a ${scope} install arrives once, and none after uninstall`, async (home, client) => {
      const { ask, mock } = client;
      home.write(fullKit(home, mock), "kit");
      home.write({ "secret.md": "The safe is behind the clock.\n", "pantry/top/plum.jam": "plum\n" }, "shop");
      await home.run(["install", agent.id, flag, "--kit", home.path("kit"), "-y"]);
      if (scope === "project") await approve?.(home, client);

      const sent = await ask({ env: { WATER }, ...commands && command });
      assertSent(sent, {
        ...content(1),
        "Label every jar.": scoping ? 0 : 1,
        "Ask `@secret.md` about `@types/node` before noon.": 1,
        "The safe is behind the clock.": 0,
        "Tastes: then judges.": subagents ? 1 : 0,
        "Slurp loudly.": 0,
      });
      assert.equal(timesListed(sent), 1);
      if (commands && command) assert.match(sent.text, /Fill the cup of (Alice now\.|\[.*\] now\.\s+Alice)/);
      if (scoping === "applyTo") assert.match(sent.text, /pantry\/\*\*\/\*\.jelly.*kitbag-kit--jam\.instructions\.md/);
      if (mcp) {
        const water = mcp.variable || mcp.shape === "codex" || pluginRows ? WATER : "${WATER}";
        assert.deepEqual([home.read(SERVER_LOG), mock.mcpHeaders[0]?.["x-water"]], [water, water]);
      }
      const { servers } = await assertDoctorAgrees(home, id, sent);
      assert.deepEqual(servers.filter(isCarried).map(({ name }) => name).sort(), mcp ? ["kettle", "urn"] : []);

      if (readTool) {
        mock.toolCalls.push({ name: readTool, input: { file_path: home.path("shop/pantry/top/plum.jam") } });
        assertSent(await ask(), { "Label every jar.": 1 });
      }

      await home.run(["uninstall", agent.id, flag, "-y"]);
      const after = await ask();
      assertSent(after, { ...content(0), "Tastes: then judges.": 0, "brew-oolong": 0, "Boils water.": 0 });
    });
  }
}
