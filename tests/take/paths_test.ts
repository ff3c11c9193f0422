import { assert, test } from "../support/home.ts";

const KIT = ".config/kitbag";

test("a line that is added to a template's output lands in no tag's body by accident", async (home) => {
  const plain = 'a\n{% if os != "none" %}\nlin\n{% endif %}\n';
  const trimmed = '{% if os != "none" -%}\none\ntwo\n{% endif -%}\n{% if os != "none" -%}\nthree\n{% endif -%}\n';
  home.write({
    "profiles/default.yaml": "files: { ~/.a: { template: plain }, ~/.b: { template: trimmed } }\n",
    plain,
    trimmed,
  }, "kit");
  await home.run("install --kit kit");
  home.edit(".a", (text) => `${text}new\n`);
  home.write({ ".b": "one\nhalf\ntwo\nthree\nnew\n" });
  await home.run("import .a .b");
  assert.equal(home.read("kit/plain"), `${plain}new\n`);
  assert.equal(home.read("kit/trimmed"), `${trimmed.replace("one\n", "one\nhalf\n")}new\n`);
  const kit = home.snapshot({ under: "kit" });
  home.edit(".a", (text) => `${text}{{ os }}\n`);
  home.edit(".b", (text) => text.replace("three", "between\nthree"));
  for (const path of [".a", ".b"]) {
    assert.match((await home.run(`import ${path}`, { code: 3 })).err, /Make .* in ~\/kit/);
  }
  assert.deepEqual(home.snapshot({ under: "kit" }), kit);
});

test("a credential is refused in each common spelling, and so is a history", async (home) => {
  const refused = {
    "config.fish": "set -gx API_TOKEN madeup12345abcdef\n",
    "kube": "users:\n- user:\n    client-key-data: LS0tLS1CRUdJTiBtYWRldXA=\n",
    ".msmtprc": "auth plain\npassword hunter22x\n",
    ".authinfo": "machine mail.invalid login me password hunter22x\n",
    "hosts.yml": "host:\n  oauth_token: madeupabcdefghijkl\n",
    "curl": "alias api='curl -u me:madeup host.invalid'\n",
    "mysql": "alias db='mysql -uroot -pmadeup'\n",
    "flag": "alias t='tool --token madeup12345'\n",
    "qualified": "export API_KEY_PROD=madeup12345\n",
    "bedrock": "export AWS_BEARER_TOKEN_BEDROCK=madeupmadeup\n",
    "webhook": "url https://chat.invalid/services/T000/B000/MadeUpMadeUpMadeUp012345\n",
    "age": "AGE-SECRET-KEY-1MADEUPMADEUPMADEUPMADEUP\n",
    "pgp": "-----BEGIN PGP PRIVATE KEY BLOCK-----\n",
    ".vault-token": "madeup\n",
    ".bash_history": "ls\n",
  };
  const harmless = [
    "auth plain",
    "passwordeval pass show mail",
    "PasswordAuthentication no",
    "set -gx API_TOKEN (pass show api)",
    "set -gx API_TOKEN $OTHER",
    "# password required",
    "id-token: write",
    "token: your-token-here",
    "password: required",
    "alias d='docker run -u 1000:1000 image'",
    "alias db='mysql -p shop'",
    `alias api='curl -u "me:$PASSWORD" host.invalid'`,
    "alias t='tool --token $TOKEN'",
    "export PASSWORD_STORE_DIR=stores/v2-main",
    "export CLAUDE_CODE_API_KEY_HELPER_TTL_MS=36000000",
  ];
  home.write({ ...refused, harmless: harmless.join("\n") });
  for (const name of Object.keys(refused)) await home.run(`import ${name}`, { code: 3 });
  await home.run("import harmless");
  assert.deepEqual(home.list(`${KIT}/files`), ["harmless"]);
});

test("importing a folder again adds its new files", async (home) => {
  home.write({ ".tool/a": "A.\n" });
  await home.run("import .tool");
  home.write({ ".tool/sub/b": "B.\n", ".tool/key": { text: "Private.\n", mode: 0o600 } });
  assert.match((await home.run("import .tool")).out, /key: is for only you to read/);
  home.remove(".tool/key");
  assert.equal(home.read(`${KIT}/files/tool/sub/b`), "B.\n");
  home.write({ [`${KIT}/files/tool/sub/b`]: "Newer.\n" });
  home.remove(`${KIT}/files/tool/a`);
  await home.run("import .tool");
  assert.deepEqual([home.list(`${KIT}/files/tool`), home.read(".tool/sub/b")], [["sub"], "Newer.\n"]);
});

test("import PATH never replaces an entry of the manifest", async (home) => {
  const manifest = "files:\n  ~/.tool: { copy: tool, when: { hostname: elsewhere } }\n";
  home.write({ "kit/profiles/default.yaml": manifest, "kit/tool": "There.\n", ".tool": "Here.\n" });
  assert.match((await home.run("import .tool --kit kit", { code: 6 })).err, /`when`/);
  assert.equal(home.read("kit/profiles/default.yaml"), manifest);
});

test("import PATH says what it does not add", async (home) => {
  home.write({ ".tool/a": "A.\n", ".tool/b": "B.\n", ".empty/x": "", ".claude/CLAUDE.md": "Mine.\n" });
  home.remove(".empty/x");
  assert.match((await home.run("import .empty", { code: 3 })).err, /holds no file/);
  await home.run("import .tool/a .tool/a");
  assert.match((await home.run("import .tool")).out, /not added: b\./);
  await home.run("import --profile work", { code: 1 });
  await home.run("import");
  assert.doesNotMatch((await home.run("status")).out, /Only here/);
});
