// What a client leaves in a fresh home is its own state, and no import takes it.
import { assert } from "../support/home.ts";
import { clientTest, declarationOf } from "./harness.ts";

/** `prepared` are the files of the kit that hold what the test itself configured. */
export function importTest(id, prepared = []) {
  clientTest(id, "none of its state reaches the kit", async (home, { ask }) => {
    await ask();
    const agent = declarationOf(id);
    home.write({
      [`${agent.home.default.slice(2)}/skills/tea/SKILL.md`]: "---\nname: tea\ndescription: Tea.\n---\nSteep.\n",
    });
    const { notices } = await home.runJson("import");
    const files = Object.keys(home.snapshot({ under: ".config/kitbag" }))
      .map((path) => path.replace(/^\.config\/kitbag\//, "")).filter((path) => /\.\w+$/.test(path));
    assert.deepEqual(
      { files: files.sort(), warnings: notices.filter(({ level }) => level === "warning") },
      {
        files: [
          ...prepared,
          ".gitignore",
          "README.md",
          "profiles/default.yaml",
          "schemas/profile.schema.json",
          "skills/tea/SKILL.md",
        ].sort(),
        warnings: [],
      },
    );
  });
}
