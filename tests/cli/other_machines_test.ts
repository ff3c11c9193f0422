// Traits of a Mac, each simulated on this machine, and an old Deno. A disk that ignores case has tests of its own.
import { publish, tarballServer } from "../support/git_server.ts";
import { assert, preloadedArgs, ROOT, skill, test } from "../support/home.ts";

const script = (text) => ({ text: `#!/bin/sh\n${text}\n`, mode: 0o755 });
const FINDER = new Uint8Array([0, 0, 0, 1, 0x42, 0x75, 0x64, 0x31, 0xff, 0xfe]);

/** Runs kitbag in a Deno that says other things about itself. */
function runAs(home, traits, line) {
  const patch = Object.entries(traits).map(([key, value]) =>
    `Object.defineProperty(Deno, "${key}", { value: ${value} });`
  );
  home.write({ "traits.js": patch.join("\n") });
  const args = preloadedArgs([home.path("traits.js")], line.split(" "));
  return home.exec(Deno.execPath(), args, { env: { PATH: `${home.path("stubs")}:/usr/bin:/bin` } });
}

test("Finder's files change nothing, in a kit, a source or an installed skill", async (home) => {
  home.write({
    "kit/profiles/default.yaml": "sources: [.]\nfiles: { ~/.config/tool: { template: tool } }\n",
    "kit/tool/rc": "{{ os }}\n",
    "kit/skills/tea/SKILL.md": skill("tea"),
    "more/skills/pot/SKILL.md": skill("pot"),
  });
  await home.run("install codex --kit kit");
  await home.run("add ./more -a codex");
  const { revision } = (await home.runJson("list")).sources.find(({ source }) => source.includes("more"));
  for (const folder of ["kit/tool", "kit/skills/tea", "more/skills/pot", ".agents/skills/pot"]) {
    Deno.writeFileSync(home.path(`${folder}/.DS_Store`), FINDER);
  }
  assert.deepEqual((await home.runJson("update")).changes, []);
  assert.ok((await home.runJson("list")).sources.some((each) => each.revision === revision));
  assert.deepEqual(home.list(".config/tool"), ["rc"]);
  await home.run("disable pot");
  await home.run("enable pot");
  assert.match(home.read(".agents/skills/pot/SKILL.md"), /Body of pot/);
});

test("a Mac keeps its files when the network gives it another host name", async (home) => {
  home.write({
    "kit/profiles/default.yaml": "files: { ~/.toolrc: { copy: rc, when: { hostname: Teapot } } }\n",
    "kit/rc": "mine\n",
    "stubs/scutil": script('[ "$*" = "--get LocalHostName" ] && echo Teapot'),
  });
  const named = (name, os = "darwin") => ({ build: `{ ...Deno.build, os: "${os}" }`, hostname: `() => "${name}"` });
  await runAs(home, named("Teapot.local"), "install codex --kit kit");
  assert.equal((await runAs(home, named("dhcp-17.example.com"), "sync")).code, 0);
  assert.ok(home.exists(".toolrc"));
  await runAs(home, named("dhcp-17.example.com", "linux"), "sync");
  assert.ok(!home.exists(".toolrc"));
});

test("a git that is only the stub of the developer tools counts as missing", async (home) => {
  await publish(home, "acme/team", { "skills/tea/SKILL.md": skill("tea") });
  await using server = await tarballServer(home);
  const said = "xcode-select: note: No developer tools were found, requesting install.";
  home.write({ "stubs/git": script(`echo "${said}" >&2; exit 1`) });
  const env = { ...server.env, PATH: `${home.path("stubs")}:${server.env.PATH}` };
  await home.run("add acme/team -a codex", { env });
  assert.deepEqual(home.list(".agents/skills"), ["tea"]);
  const { err } = await home.run(`add file://${home.path("hub/acme/team")} -a codex`, { code: 2, env });
  assert.match(err, /xcode-select --install/);
});

test("a bash without compopt, as 3.2 is, completes a folder", async (home) => {
  home.write({ "my kit/a": "", "my file": "" });
  home.write({ "complete.sh": (await home.run("completions bash")).out });
  const typed = 'COMP_LINE="kitbag install --kit my" COMP_POINT=23';
  const line = `enable -n compopt; eval "$(cat complete.sh)"; ${typed}; _kitbag kitbag my; echo "\${COMPREPLY[@]}"`;
  assert.equal((await home.exec("bash", ["-c", line])).out, "my\\ kit\n");
});

test("a Deno before 2.8 gets one line, from mod.ts and from the command", async (home) => {
  home.write({
    "stubs/deno": script("echo deno 2.7.14"),
    "old.js": 'Object.defineProperty(Deno, "version", { value: { deno: "2.7.14" } });',
  });
  for (
    const { code, err } of [
      await home.exec(Deno.execPath(), ["run", "-qA", "--preload", home.path("old.js"), `${ROOT}/mod.ts`, "doctor"]),
      await home.exec(`${ROOT}/bin/kitbag`, ["doctor"], { env: { PATH: `${home.path("stubs")}:/usr/bin:/bin` } }),
    ]
  ) {
    assert.equal(code, 1);
    assert.match(err, /^kitbag: needs Deno 2\.8 or later, and this is .*2\.7\.14.*\n$/);
  }
});
