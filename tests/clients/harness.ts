import { assert, test } from "../support/home.ts";
import { startMock } from "./mock.ts";
import { isIsolated } from "./namespace.ts";
import { CLIENTS } from "./table.ts";

const BINARIES = Deno.env.get("KITBAG_CLIENT_BINARIES");
const PATIENCE_SECONDS = "90";

if (!BINARIES || !isIsolated()) throw new Error("Real clients run only through `deno task test:clients`.");

/** A test with a scratch home, the repository `shop` as its working folder, the client on PATH, and a mock. */
export function clientTest(id, name, body) {
  test(`${id}: ${name}`, async (home) => {
    home.write({
      [`bin/${id}`]: { link: JSON.parse(BINARIES)[id] },
      "bin/deno": { link: Deno.execPath() },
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

    /** Runs one turn, and gives its main request: a client may also send small ones, for a title say. */
    async function ask({ command = [id], args = [], env = {} } = {}) {
      mock.requests.length = 0;
      const { code, text } = await home.exec(
        "timeout",
        ["--kill-after=5", PATIENCE_SECONDS, ...command, ...CLIENTS[id].prompt(mock.url), ...args],
        { env: { ...CLIENTS[id].env(mock.url), ...env } },
      );
      assert.equal(code, 0, text);
      assert.ok(mock.requests.length > 0, `nothing was sent\n${text}`);
      return mock.requests.toSorted((a, b) => b.text.length - a.text.length)[0];
    }

    try {
      await body(home, { ask, mock });
    } finally {
      await mock.stop();
    }
  });
}

/** Asserts how often each text reached the model. */
export function assertSent({ text }, counts) {
  assert.deepEqual(Object.fromEntries(Object.keys(counts).map((part) => [part, text.split(part).length - 1])), counts);
}
