import { MAX_FILE_BYTES } from "../../src/base/disk.ts";
import { MAX_DEPTH } from "../../src/formats/editor.ts";
import { RETAINED } from "../../src/core/journal/mod.ts";
import { PATIENCE_MS } from "../../src/base/lock.ts";
import { YAML_LIMITS } from "../../src/formats/yaml.ts";
import { ATTEMPTS } from "../../src/core/apply/perform.ts";
import { SOURCE_LIMITS } from "../../src/sources/tree.ts";
import { assert, ROOT } from "../support/home.ts";

const mib = (bytes) => `${bytes / 1024 ** 2} MiB`;
const count = (number) => number.toLocaleString("en-US");

Deno.test("the limits in the docs are the code's", () => {
  const section = Deno.readTextFileSync(`${ROOT}/docs/guarantees.md`).split("\n## ").find((text) =>
    /^Limits/.test(text)
  );
  const rows = [...section.matchAll(/^\| (.+?) +\| (\d.*?) +\|$/gm)].map(([, what, limit]) => [what, limit]);
  assert.deepEqual(Object.fromEntries(rows), {
    "Size of any one file outside the journal": mib(MAX_FILE_BYTES),
    "Size of what is read from one source": mib(SOURCE_LIMITS.bytes),
    "Files and folders read from one source": count(SOURCE_LIMITS.files),
    "Nesting of folders in a source": count(SOURCE_LIMITS.depth),
    "Size of a YAML file or frontmatter": mib(YAML_LIMITS.bytes),
    "Nesting of YAML": count(YAML_LIMITS.depth),
    "Aliases in YAML": count(YAML_LIMITS.aliases),
    "Values in YAML, with aliases expanded": count(YAML_LIMITS.values),
    "Nesting of JSON and TOML": count(MAX_DEPTH),
    "Wait for another run's lock, before exit 5": `${PATIENCE_MS / 1000} s`,
    "Tries at a file that keeps changing": count(ATTEMPTS),
    "Transactions of yours that stay undoable": count(RETAINED),
    "Unattended transactions that stay undoable": count(RETAINED),
  });
});
