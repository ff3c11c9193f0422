import { BUILT_IN_AGENTS } from "../../src/agents/registry.ts";
import { assert, test } from "../support/home.ts";
import { startMock } from "./mock.ts";
import { isIsolated, WITHOUT_LEFTOVERS } from "./namespace.ts";
import { agentOf, CLIENTS } from "./table.ts";

const BINARIES = Deno.env.get("KITBAG_CLIENT_BINARIES");
const PATIENCE_SECONDS = "90";

if (!BINARIES || !isIsolated()) throw new Error("Real clients run only through `deno task test:clients`.");

export const declarationOf = (id) => BUILT_IN_AGENTS.find((agent) => agent.id === agentOf(id));

/** A test with a scratch home, the repository `shop` as its working folder, the client on PATH, and a mock. */
export function clientTest(id, name, body) {
  const [client, agent, binaries] = [CLIENTS[id], agentOf(id), JSON.parse(BINARIES)];
  test(`${id}: ${name}`, async (home) => {
    home.write({
      [`bin/${agent}`]: { link: binaries[id] },
      "bin/deno": { link: Deno.execPath() },
      ...client.needsNode && { "bin/node": { link: binaries.node } },
      "tmp/.keep": "",
    });
    Object.assign(home.env, {
      PATH: `${home.path("bin")}:${Deno.env.get("PATH")}`,
      TMPDIR: home.path("tmp"),
      LANG: "C.UTF-8",
    });
    await home.commit("shop");
    home.cwd = home.path("shop");
    const mock = startMock();

    /** Runs the client, which must succeed, and gives what it printed. */
    async function run(args, { command = [agent], env = {}, cwd = home.cwd } = {}) {
      const { code, text } = await home.exec(
        "timeout",
        ["--kill-after=5", PATIENCE_SECONDS, ...client.leavesDaemon ? WITHOUT_LEFTOVERS : [], ...command, ...args],
        { env: { ...client.env(mock.url), ...env }, cwd },
      );
      assert.equal(code, 0, text);
      return text;
    }

    /** Runs one turn, and gives its main request: a client may also send small ones, for a title say. */
    async function ask({ message = "say hi", args = [], ...options } = {}) {
      mock.requests.length = 0;
      client.beforeTurn?.(home);
      const printed = await run([...client.prompt(message, mock.url), ...args], options);
      assert.ok(mock.requests.length > 0, `nothing was sent\n${printed}`);
      return { ...mock.requests.toSorted((a, b) => b.text.length - a.text.length)[0], printed };
    }

    try {
      await client.prepare?.(home, mock.url, run);
      await body(home, { ask, run, mock });
    } finally {
      await mock.stop();
    }
  });
}

/** Asserts how often each text reached the model. */
export function assertSent({ text }, counts) {
  assert.deepEqual(Object.fromEntries(Object.keys(counts).map((part) => [part, text.split(part).length - 1])), counts);
}
