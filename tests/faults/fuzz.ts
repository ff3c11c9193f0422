import { assert, ROOT, test } from "../support/home.ts";
import { QUICK } from "./support/settings.ts";

/** Ten times what `deno task test` gives each. That is their quick form. */
const LONG_RUNS = {
  "formats/editor_laws_test.ts": 2000,
  "formats/block_test.ts": 15_000,
  "runtime/guard_test.ts": 5000,
};

for (const [file, runs] of QUICK ? [] : Object.entries(LONG_RUNS)) {
  test(`${file} holds for ${runs} cases a law`, async (home) => {
    // A scratch home has no way to the registry, so the libraries are fetched first.
    const fetching = new Deno.Command(Deno.execPath(), { args: ["cache", "--no-lock", `tests/${file}`], cwd: ROOT });
    const { success, stderr } = await fetching.output();
    assert.ok(success, new TextDecoder().decode(stderr));
    const options = { cwd: ROOT, env: { FUZZ_RUNS: String(runs), NO_COLOR: "1" } };
    const args = ["test", "-A", "--no-check", "--no-lock", `tests/${file}`];
    const { code, text } = await home.exec(Deno.execPath(), args, options);
    assert.equal(code, 0, text);
  });
}
