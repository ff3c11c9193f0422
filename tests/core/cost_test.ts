import { Disk } from "../../src/base/disk.ts";
import { Draft } from "../../src/core/draft.ts";
import { planScope } from "../../src/core/plan/mod.ts";
import { apply, plan } from "../../mod.ts";
import { assert, test } from "../support/home.ts";

/** Counts each look at a path, and each name that a listing gives. */
class CountingDisk extends Disk {
  work = 0;

  status(path) {
    this.work++;
    return super.status(path);
  }

  list(path) {
    const names = super.list(path);
    this.work += names.length;
    return names;
  }
}

const file = { bytes: new Uint8Array([65]) };
const folder = (path, names) => ({ kind: "folder", path, files: new Map(names.map((name) => [name, file])) });
const SHAPES = {
  "files in one folder": (root, numbers) => [folder(root, numbers.map((n) => `in/${n}`))],
  "folders in one folder": (root, numbers) => [folder(root, numbers.map((n) => `in/${n}/a`))],
  "skills": (root, numbers) => numbers.map((n) => folder(`${root}/${n}`, ["a"])),
};

for (const [shape, artifactsOf] of Object.entries(SHAPES)) {
  test(`removing four times as many ${shape} is four times the work`, async (home) => {
    async function workFor(count) {
      const options = { home: home.path(`home-${count}`), name: "many" };
      await apply(await plan(artifactsOf(home.path(`out-${count}`), [...Array(count).keys()]), options));
      const [scope] = Object.keys(home.json(`home-${count}/journal/receipts.json`).scopes);
      const draft = new Draft(new CountingDisk(), options.home);
      planScope(draft, [], { scope });
      assert.equal(draft.read(home.path(`out-${count}`)), null);
      return draft.disk.work;
    }
    const [few, many] = [await workFor(100), await workFor(400)];
    assert.ok(many < few * 4.5, `${few}, then ${many}`);
  });
}

test("equal files share their bytes, and files that differ only at the end do not", (home) => {
  const text = "x".repeat(200_000);
  home.write({ a: `${text}1`, b: `${text}1`, c: `${text}2` });
  const [a, b, c] = ["a", "b", "c"].map((name) => new Disk().bytes(home.path(name)));
  assert.ok(a === b);
  assert.equal(new TextDecoder().decode(c), `${text}2`);
});
