// Four kinds of fault, each a column of the declaration, and each tried on every agent that has the column.
import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { assert, skill, test } from "../support/home.ts";

const withServers = (servers) => ({ "kit/profiles/default.yaml": `mcp: ${JSON.stringify(servers)}\n` });
const at = (agent, declared) => declared.replace("{home}", agent.home.default).replace(/^~\//, "");
const reportOf = async (home, { id }, options) => (await home.runJson(`doctor -a ${id}`, options)).agents[0];
const problemsIn = ({ findings }) => findings.filter(({ level }) => level === "problem").map(({ code }) => code);

for (const agent of BUILT_IN_AGENTS) {
  const { id, quirks = {}, session: { alsoRuns } = {} } = agent;

  for (const [scope, flag, under] of [["user", "-g", "."], ["project", "-p", "shop"]]) {
    const [first, ...later] = [agent[scope].mcp?.file].flat();
    for (const file of later) {
      test(`${id}, ${scope} scope: no file of ours hides the user's ${file}`, async (home) => {
        const [own, hider] = [file, first].map((each) => `${under}/${at(agent, each)}`);
        await home.commit("shop");
        home.write({ ...withServers({ tea: { command: "sh" } }), [own]: '// Mine.\n{ "mine": 1 }\n' });
        home.cwd = home.path("shop");
        await home.run(["install", id, flag, "--kit", "../kit", "-y"]);
        assert.ok(!home.exists(hider));
        assert.match(home.read(own), /Mine\.[^]*"tea"/);

        home.write({ [hider]: "{}\n" });
        const { out } = await home.run("sync");
        assert.equal(/does not read it while/.test(out), quirks.readsOneSettingsFile ?? false);
        assert.equal(problemsIn(await reportOf(home, agent)).includes("hidden"), quirks.readsOneSettingsFile ?? false);
        home.remove(hider);
        await home.run("sync");
        assert.deepEqual([home.exists(hider), /"tea"/.test(home.read(own))], [false, true]);
      });
    }
  }

  test(`${id}: servers get names that it takes, and a skill that it refuses is named`, async (home) => {
    const names = ["a.b-docs", "two words", `${"long".repeat(10)}1`, `${"long".repeat(10)}2`];
    home.write(withServers(Object.fromEntries(names.map((name) => [name, { command: "sh" }]))));
    home.edit("kit/profiles/default.yaml", (text) => `${text}sources: [.]\n`);
    for (const name of ["good-one", "my_skill", "v1.2-notes", "revisión"]) {
      home.write({ [`kit/skills/${name}/SKILL.md`]: skill(name) });
    }
    const { out } = await home.run(`install ${id} --kit kit`);
    const { servers, skills } = await reportOf(home, agent);
    const { characters = "^", length = 99 } = quirks.serverNames ?? {};
    const accepted = new RegExp(`^[${characters}]{1,${length}}$`);
    assert.equal(servers.filter(({ name, status }) => accepted.test(name) && status === "loaded").length, 4);
    const refuses = quirks.refuses?.includes("odd-name") ?? false;
    assert.equal(/will not load it, since its name/.test(out), refuses);
    assert.equal(skills.filter(({ status }) => status === "loaded").length, refuses ? 1 : 4);
    await home.run(`doctor -a ${id} --strict`, { code: refuses ? 1 : 0 });
  });

  test(`${id}: a variable keeps its meaning or is named, and an unset one does no harm in silence`, async (home) => {
    home.write(withServers({ tea: { command: "sh", env: { A: "${WATER:-cold}" } }, urn: { command: "sh" } }));
    const { out } = await home.run(`install ${id} --kit kit`);
    const { mcp, pluginRows } = agent.user;
    const written = home.read(at(agent, [mcp?.defaultFile ?? mcp?.file ?? pluginRows].flat()[0]));
    assert.equal(/cannot say/.test(out), !mcp?.defaults && !pluginRows);
    if (mcp?.variable && !mcp.defaults) assert.ok(written.includes(`"${mcp.variable.replace("NAME", "WATER")}"`));
    assert.equal(/starts no server of its file/.test(out), mcp?.unset === "fails-file");
    const loaded = async (env) =>
      (await reportOf(home, agent, { env })).servers.filter(({ status }) => status === "loaded").length;
    assert.deepEqual([await loaded({ WATER: "hot" }), await loaded({})], [2, mcp?.unset ? 0 : 2]);
  });

  if (!alsoRuns) continue;
  test(`${id}: the hook for ${alsoRuns.hooksOf}, which it runs too, tells it nothing`, async (home) => {
    home.write({
      "kit/profiles/default.yaml": "sources: [{ from: ., rule: true }]\nhooks: [session-start]\n",
      "kit/prompts/session-start/greet.md": "Greet the guest.\n",
    });
    await home.run(`install ${alsoRuns.hooksOf} ${id} --kit kit`);
    const hook = `hook session-start --agent ${alsoRuns.hooksOf}`;
    assert.match((await home.run(hook, { stdin: "{}" })).out, /Greet the guest/);
    assert.equal((await home.run(hook, { stdin: "{}", env: { [alsoRuns.variable]: home.dir } })).out, "");
  });
}
