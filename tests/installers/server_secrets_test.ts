import { parse } from "smol-toml";
import { assert, test } from "../support/home.ts";

const TOKEN = `a"b\\c $x 'd'`;
const MANIFEST = `installers: [claude, codex]
secrets:
  DOCS_TOKEN: [vault, "it's"]
  OTHER: [vault]
mcp:
  docs:
    command: sh
    args: [-c, 'printf "%s|" "$KEY" "$0" "$1" "$OP_ACCOUNT"', "--token=\${DOCS_TOKEN}", plain]
    env: { KEY: "\${WHO:-me}:\${DOCS_TOKEN}" }
  web: { url: "https://example.com/mcp", headers: { Authorization: "Bearer \${DOCS_TOKEN}", Team: a } }
`;

async function install(home) {
  home.write({
    "kit/profiles/default.yaml": MANIFEST,
    "tools/vault": { text: `#!/bin/sh\ncat "$HOME/token"\n`, mode: 0o755 },
    "token": ` ${TOKEN}\r\nnotes\n`,
  });
  await home.run(["install", "--kit", home.path("kit")], { env: { PATH: `${home.path("tools")}:/usr/bin:/bin` } });
  return [home.json(".claude.json").mcpServers, parse(home.read(".codex/config.toml")).mcp_servers];
}

test("a server gets its secret from a script, with a short PATH, and a failing command stops it", async (home) => {
  const [claude, codex] = await install(home);
  assert.match((await home.run("sync")).out, /Nothing to do/);
  for (const [{ command, args, env }, account] of [[claude.docs, "mine"], [codex.docs, ""]]) {
    const { out } = await home.exec(command, args, { env: { ...env, OP_ACCOUNT: "mine" } });
    assert.equal(out, `me:${TOKEN}|--token=${TOKEN}|plain|${account}|`);
  }
  const withKey = (KEY) => home.exec(claude.docs.command, claude.docs.args, { env: { KEY } });
  assert.match((await withKey(`other${claude.docs.env.KEY}`)).err, /was edited/);
  assert.match((await withKey("pasted")).out, /^pasted\|/);
  for (const helper of [claude.web.headersHelper, codex.web.http_headers_helper]) {
    assert.deepEqual(JSON.parse((await home.exec("sh", ["-c", helper])).out), { Authorization: `Bearer ${TOKEN}` });
  }
  assert.deepEqual([claude.web.headers, { ...codex.web.http_headers }], [{ Team: "a" }, { Team: "a" }]);
  const stored = Object.entries(home.snapshot({ all: true })).filter(([, seen]) => seen.includes("$x"));
  assert.deepEqual(stored.map(([path]) => path), ["token"]);

  const { out } = await home.run("launch --dry-run");
  assert.deepEqual([/OTHER/.test(out), /DOCS_TOKEN/.test(out)], [true, false]);
  assert.doesNotMatch(
    (await home.run("doctor", { code: "any", env: { PATH: `${home.path("tools")}:/usr/bin:/bin` } })).text,
    /MCP server/,
  );
  assert.match((await home.run("doctor", { code: "any" })).text, /MCP server docs needs the program vault/);

  home.remove("token");
  const failed = await home.exec(claude.docs.command, claude.docs.args);
  assert.deepEqual([failed.code, failed.out], [1, ""]);
  assert.match(failed.err, /kitbag: MCP server docs: secrets\.DOCS_TOKEN: "vault" exited with 1/);
});

test("an edit of such a server goes back to its declaration", async (home) => {
  await install(home);
  home.edit(".claude.json", (text) => text.replace('"plain"', '"edited"'));
  home.edit(".codex/config.toml", (text) => text.replace("example.com/mcp", "example.com/v2"));
  await home.run("import");
  const manifest = home.read("kit/profiles/default.yaml");
  for (const part of ["edited", "example.com/v2", "--token=${DOCS_TOKEN}", "Bearer ${DOCS_TOKEN}", "${WHO:-me}:"]) {
    assert.ok(manifest.includes(part), manifest);
  }
  assert.doesNotMatch(manifest, /kitbag|GNUPGHOME|helper/i);
  assert.match((await home.run("status")).out, /^Disk +in sync$/m);
});
