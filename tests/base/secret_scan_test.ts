import assert from "node:assert/strict";
import { credentialLines, holdsToken, replaceTokens } from "../../src/base/secret_scan.ts";
import { isCredential, maskText } from "../../src/base/secrets.ts";
import { furtherLookAlikes, furtherSecrets } from "./further_samples.ts";
import { lookAlikes } from "./look_alike_samples.ts";
import { madeUp, type Sample } from "./made_up.ts";
import { secrets, vendorTokens } from "./secret_samples.ts";

const SEEDS = [1, 2, 3, 4, 5];

const isFlagged = ([file, text]: Sample): boolean => credentialLines(text, `/home/me/${file}`).length > 0;
const isJson = ([file]: Sample): boolean => file.endsWith(".json");

Deno.test("a secret is found in each place where people keep one", () => {
  const samples = SEEDS.map(madeUp).flatMap((make) => [...secrets(make), ...furtherSecrets(make)]);
  assert.deepEqual(samples.filter((sample) => !isFlagged(sample)), []);
  assert.deepEqual(samples.filter(isJson).filter(([, text]) => !holdsToken(JSON.parse(text))), []);
});

Deno.test("no look-alike is taken for a secret", () => {
  const samples = SEEDS.map(madeUp).flatMap((make) => [...lookAlikes(make), ...furtherLookAlikes(make)]);
  assert.deepEqual(samples.filter(isFlagged), []);
  assert.deepEqual(samples.filter(isJson).filter(([, text]) => holdsToken(JSON.parse(text))), []);
});

Deno.test("a vendor's token is found even when it is called an id, and is masked in output", () => {
  const tokens = SEEDS.map(madeUp).flatMap(vendorTokens);
  assert.deepEqual(tokens.filter((token) => !isFlagged(["a.md", `The id is ${token}.`])), []);
  assert.deepEqual(tokens.filter((token) => maskText(`see ${token} now`) !== "see *** now"), []);
});

Deno.test("a manifest is not refused for a prefix that only the detector knows", () => {
  assert.equal(isCredential(`gsk_${madeUp(1).mixed(40)}`), false);
});

Deno.test("the lines are those of the values, each given once", () => {
  const { hex, mixed } = madeUp(1);
  const text = `[\r\n  "--api-key",\r\n  "${hex(32)}",\r\n  "plain",\r\n  "${mixed(40)} ${mixed(40)}"\r\n]`;
  assert.deepEqual(credentialLines(text, "/a.json"), [3, 5]);
});

Deno.test("only the token in a value is replaced, and what is left holds none", () => {
  const { hex, password } = madeUp(1);
  const cases = [
    ["Authorization", "Bearer @@", hex(32)],
    ["--key", "@@", hex(16)],
    ["", "https://acme.io/?apiKey=@@&page=2", hex(32)],
    ["DATABASE_URL", "postgres://ops:@@@db.acme.io/shop", password()],
    ["", "Bash(mysql -p@@:*)", password()],
  ] as const;
  for (const [name, form, token] of cases) {
    const replaced = replaceTokens(form.replace("@@", token), name, () => "${A}");
    assert.equal(replaced, form.replace("@@", "${A}"));
    assert.equal(holdsToken(replaced, name), false);
  }
});

Deno.test("a value that the user calls no secret is let through", () => {
  const value = madeUp(1).password();
  const server = { command: "redis-cli", args: ["-a", value], env: { A_TOKEN: value } };
  assert.equal(holdsToken(server, "", (text) => text === value), false);
});

Deno.test("the time grows in proportion to the length of a line", () => {
  const units = [
    ...'a A1 - . / \n \t " | $ { < = : @'.split(" "),
    ...[
      " ",
      "sk-",
      "eyJ",
      "eyJa-",
      "key=",
      "key=a1",
      "token ",
      "password is ",
      "curl -u ",
      "mysql ",
      "://a:",
      "http://a/",
    ],
    ...["cookie: a=", "login a ", "|a\n|---\n", "-----BEGIN PRIVATE KEY-----", `${madeUp(1).hex(32)} `],
  ];
  const timeOf = (text: string): number => {
    const start = performance.now();
    credentialLines(text, "/a.md");
    holdsToken(text, "API_TOKEN");
    return performance.now() - start;
  };
  const isSlow = (unit: string): boolean => {
    const short = timeOf(unit.repeat(10_000 / unit.length));
    // Eight times the length would take 64 times as long if it were quadratic. The constant absorbs a busy machine.
    return timeOf(unit.repeat(80_000 / unit.length)) > short * 24 + 200;
  };
  assert.deepEqual(units.filter((unit) => isSlow(unit) && isSlow(unit)), []);
});
