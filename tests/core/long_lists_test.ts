import { assert, test } from "../support/home.ts";

const SETTINGS = ".claude/settings.json";
const rules = (count) => Array.from({ length: count }, (_, index) => `Bash(tool${index} "run":*)`);
const kitWith = (allow) => ({
  "kit/profiles/default.yaml": JSON.stringify({ claude: { settings: { permissions: { allow } } } }),
});

for (
  const own of ['{"permissions":{"allow":["Read"]}}', '{\r\n\t"permissions": { "allow": [\r\n\t] }\r\n}', undefined]
) {
  test(`many permissions come and go, and leave ${JSON.stringify(own)} as it was`, async (home) => {
    home.write({ ...kitWith(rules(40)), ...own && { [SETTINGS]: own } });
    const mine = own ? JSON.parse(own).permissions.allow : [];
    await home.run("install claude --kit kit");
    assert.deepEqual(home.json(SETTINGS).permissions.allow, [...mine, ...rules(40)]);
    const few = rules(40).filter((_, index) => index % 7 === 3);
    home.write(kitWith(few));
    await home.run("sync");
    assert.deepEqual(home.json(SETTINGS).permissions.allow, [...mine, ...few]);
    await home.run("undo");
    assert.deepEqual(home.json(SETTINGS).permissions.allow, [...mine, ...rules(40)]);
    await home.run("uninstall --all");
    assert.equal(home.exists(SETTINGS) ? home.read(SETTINGS) : undefined, own);
  });
}
