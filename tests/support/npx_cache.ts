import { ROOT } from "./home.ts";

/** Puts kitbag and Deno where npx would, and gives the arguments that start kitbag there. */
export async function inNpxCache(home) {
  const cache = home.path(".npm/_npx/1/node_modules");
  const [root, deno] = [`${cache}/kitbag`, `${cache}/deno`];
  Deno.mkdirSync(root, { recursive: true });
  const shipped = [...home.json(`${ROOT}/package.json`).files, "package.json"];
  await home.exec("cp", ["-R", ...shipped.filter((name) => home.exists(`${ROOT}/${name}`)), root], { cwd: ROOT });
  Deno.copyFileSync(Deno.execPath(), deno);
  return { root, deno, args: ["run", "-qA", "--config", `${root}/deno.json`, `${root}/mod.ts`] };
}
