// `deno task bench [real] [usual] [10x] [100x] [runtime]`. It needs Linux, npm, micromamba, GNU time and unshare.
import { dailyRows } from "./daily.ts";
import { growthRows, type Row, runtimeRows, syncRows } from "./races.ts";
import { installTools, remove, toolPath, TOOLS } from "./tools.ts";

const RACES: Record<string, (work: string) => Promise<Row[]>> = {
  "real": dailyRows,
  "usual": (work) => syncRows(work, 1),
  "10x": (work) => syncRows(work, 10),
  "100x": growthRows,
  "runtime": runtimeRows,
};
const INSIDE = "--inside";

function line({ work, ours, against }: Row): string {
  const ratio = against ? ours.ms / against.figures.ms : NaN;
  const target = against?.target === undefined
    ? ""
    : `${against.target}, ${ratio <= against.target ? "met" : "MISSED"}`;
  const theirs = against &&
    `${against.name}: ${against.figures.ms.toFixed(0)} ms, ${against.figures.megabytes.toFixed(0)} MB`;
  return `| ${
    [work, `${ours.ms.toFixed(0)} ms, ${ours.megabytes.toFixed(0)} MB`, theirs, ratio.toFixed(2), target].join(" | ")
  } |`;
}

async function measure(names: readonly string[]): Promise<void> {
  console.log("| Work | kitbag | Against | Ratio | Target |\n| --- | --- | --- | --- | --- |");
  for (const [name, rows] of Object.entries(RACES).filter(([name]) => names.length === 0 || names.includes(name))) {
    const work = `${TOOLS}/work/${name}`;
    remove(work);
    for (const row of await rows(work)) console.log(line(row));
    if (!Deno.env.get("KITBAG_BENCH_KEEP")) remove(work);
  }
}

if (Deno.args[0] === INSIDE) await measure(Deno.args.slice(1));
else {
  const unknown = Deno.args.find((name) => !(name in RACES));
  if (unknown) throw new Error(`unknown race "${unknown}"; choose from ${Object.keys(RACES).join(", ")}`);
  installTools();
  // The peers get no network.
  const args = [
    Deno.uid() === 0 ? "--net" : "-rn",
    Deno.execPath(),
    "run",
    "-A",
    "--no-config",
    import.meta.filename ?? "",
    INSIDE,
    ...Deno.args,
  ];
  const env = {
    PATH: toolPath(),
    HOME: `${TOOLS}/home`,
    KITBAG_BENCH_TOOLS: TOOLS,
    KITBAG_BENCH_KEEP: Deno.env.get("KITBAG_BENCH_KEEP") ?? "",
  };
  Deno.exit((await new Deno.Command("unshare", { args, env, clearEnv: true }).spawn().status).code);
}
