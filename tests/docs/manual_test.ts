import { dirname, resolve } from "node:path";
import { listed } from "../../src/verbs/table.ts";
import { assert, ROOT, skill, test } from "../support/home.ts";

const read = (path) => Deno.readTextFileSync(resolve(ROOT, path));
const PAGES = [...Deno.readDirSync(`${ROOT}/docs`)].map(({ name }) => `docs/${name}`).filter((page) =>
  page.endsWith(".md")
);

test("the README's dry run is what kitbag prints", async (home) => {
  home.write({
    "kit/rules/style.md": "Prefer small commits.\n",
    "kit/skills/release-notes/SKILL.md": skill("release-notes"),
    ".codex/AGENTS.md": "Mine.\n",
  });
  for (const name of ["kitbag", "claude-profile"]) home.write({ [`bin/${name}`]: { text: "", mode: 0o755 } });
  const [, line, shown] = /```console\n\$ kitbag (.*)\n([^]*?)```/.exec(read("README.md"));
  assert.equal(shown, (await home.run(line, { env: { PATH: home.path("bin") } })).out);
});

test("the library example runs", async (home) => {
  const [, script] = /```ts\n([^]*?)```/.exec(read("docs/architecture.md"));
  home.write({ "script.ts": script.replace("./mod.ts", `${ROOT}/mod.ts`) });
  const { code, text } = await home.exec(Deno.execPath(), ["run", "-qA", "--config", `${ROOT}/deno.json`, "script.ts"]);
  assert.equal(code, 0, text);
  assert.equal(home.read(".config/tool.toml"), '[ui]\ntheme = "dark"\n');
});

test("every verb is in the help, answers --help, and is in the manual", async (home) => {
  const verbs = listed().map(([name]) => name);
  assert.deepEqual(verbs.filter((verb) => !new RegExp(`\`${verb}[\` ]`).test(read("docs/commands.md"))), []);
  const { out } = await home.run("--help");
  for (const verb of verbs) assert.match(out, new RegExp(`^  ${verb} +[A-Z]`, "m"));
  for (const verb of ["add", "launch", "statusline"]) assert.match((await home.run(`help ${verb}`)).out, /usage/i);
});

Deno.test("every page is linked from the README, and every link leads somewhere", () => {
  for (const page of PAGES) assert.ok(read("README.md").includes(`(${page})`), page);
  for (const page of ["README.md", ...PAGES]) {
    for (const [, file, anchor] of read(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]+))?\)/g)) {
      const headings = read(file ? resolve(ROOT, dirname(page), file) : page).match(/(?<=^#+ ).*/gm) ?? [];
      const anchors = headings.map((heading) => heading.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-"));
      assert.ok(!anchor || anchors.includes(anchor), `${page}: ${file}#${anchor}`);
    }
  }
});

Deno.test("the manual has under 18,000 words", () => {
  const words = ["README.md", ...PAGES].flatMap((page) => read(page).trim().split(/\s+/));
  assert.ok(words.length < 18_000, `${words.length}`);
});

Deno.test("both manifests have the same version", () => {
  assert.equal(JSON.parse(read("deno.json")).version, JSON.parse(read("package.json")).version);
});
