// This runs after every reply. Each static import costs start-up time, so what only a person needs is loaded on use.
import { type Segment, STATUSLINE_SEGMENTS } from "../../kit/statusline_segments.ts";
import { readInput } from "../stdin.ts";
import { renderLine } from "./line.ts";
import { readStatus } from "./status.ts";

interface Options {
  segments: readonly Segment[];
  ascii: boolean;
  json: boolean;
  help: boolean;
  fault?: { what: "flag" | "segment"; word: string };
}

function parse(args: readonly string[]): Options {
  const options: Options = { segments: STATUSLINE_SEGMENTS, ascii: false, json: false, help: false };
  const words = args.flatMap((arg) =>
    arg.startsWith("--segments=") ? ["--segments", arg.slice(arg.indexOf("=") + 1)] : arg
  );
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === "--ascii") options.ascii = true;
    else if (word === "--json") options.json = true;
    else if (word === "--help" || word === "-h") options.help = true;
    else if (word === "--segments") {
      options.segments = (words.shift() ?? "").split(",").flatMap((name) => {
        const segment = STATUSLINE_SEGMENTS.find((known) => known === name.trim());
        if (!segment) options.fault ??= { what: "segment", word: name };
        return segment ?? [];
      });
    } else if (!["--dry-run", "--dryrun", "-n"].includes(word)) options.fault ??= { what: "flag", word };
  }
  return options;
}

export async function main(args: readonly string[]): Promise<number> {
  const { segments, ascii, json, help, fault } = parse(args);
  if (help) return (await import("./usage.ts")).printHelp();
  if (fault) return (await import("./usage.ts")).printFault(fault.what, fault.word, json);
  const status = await readStatus(await readInput(), (name) => Deno.env.get(name));
  const line = renderLine(status, { segments, ascii, columns: Number(Deno.env.get("COLUMNS")) });
  console.log(json ? JSON.stringify({ ok: true, changes: [], notices: [], line, status }) : line);
  return 0;
}

if (import.meta.main) Deno.exit(await main(Deno.args));
