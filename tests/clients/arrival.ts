// A fresh home runs the kit's install.sh, and its client has everything at its first start.
import { assert, BIN, Home, ROOT } from "../support/home.ts";
import { marketplace } from "../support/plugins.ts";
import { assertSent, clientTest } from "./harness.ts";

const TOKEN = "made-up-secret";

export function arrivalTest(id) {
  clientTest(
    id,
    "after install.sh, its first start has a pinned plugin, and servers have their token",
    async (home, { ask, mock }) => {
      const first = new Home();
      try {
        const pin = await first.commit("market", marketplace());
        first.remove("market/pot/skills/brew-first");
        await first.commit("market", marketplace("second"));
        const server = `printf %s "$KEY" > ${
          home.path("seen")
        }; exec ${Deno.execPath()} run -A --no-config ${ROOT}/tests/clients/mcp_server.ts`;
        first.write({
          "profiles/default.yaml": JSON.stringify({
            installers: [id],
            sources: [{ from: `file://${first.path("market")}`, plugin: "pot", whole: true, pin }],
            secrets: { DOCS_TOKEN: ["cat", first.path("token")] },
            mcp: {
              local: { command: "sh", args: ["-c", server], env: { KEY: "${DOCS_TOKEN}" } },
              web: { url: `${mock.url}/mcp`, headers: { Authorization: "Bearer ${DOCS_TOKEN}" } },
            },
          }),
        }, "kit");
        first.write({ token: `${TOKEN}\n` });
        await first.run(["new", "install-script", "--kit", first.path("kit")]);
        await first.commit("kit");
        await home.git(".", "clone", "-q", "--depth=1", `file://${first.path("kit")}`, "dotfiles");
        const { code, text } = await home.exec(home.path("dotfiles/install.sh"), [], {
          env: { PATH: `${BIN}:${home.env.PATH}` },
        });
        assert.equal(code, 0, text);
        first.remove("market");

        const sent = await ask({ args: id === "codex" ? ["--config=features.plugins=true"] : [] });
        assertSent(sent, { "- pot:brew-first": 1, "brew-second": 0, [TOKEN]: 0 });
        assert.equal(home.read("seen"), TOKEN);
        assert.deepEqual([...new Set(mock.mcpHeaders.map(({ authorization }) => authorization))], [`Bearer ${TOKEN}`]);
      } finally {
        first.remove(".");
      }
    },
  );
}
