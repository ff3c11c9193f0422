// An MCP server with no tools. An agent that has no hook still starts its servers, and so gets one sync a session.
import { contextOfProcess, programVersion } from "../../base/context.ts";
import { orElseLater } from "../../base/errors.ts";
import { isObject, type Json, type JsonObject } from "../../base/json.ts";
import { print } from "../../base/output.ts";
import { writeLines } from "../../base/terminal.ts";
import { attempt, readWords } from "../entry.ts";
import { syncAndBrief } from "../session_start/sync.ts";

const PROTOCOL = "2025-06-18";
const PROTOCOLS = ["2024-11-05", "2025-03-26", PROTOCOL, "2025-11-25"];
const [PARSE_ERROR, NO_SUCH_METHOD] = [-32700, -32601];

function replyToLine(line: string, version: string): Json | undefined {
  const message: unknown = attempt(() => JSON.parse(line));
  if (message === undefined) return { jsonrpc: "2.0", id: null, error: { code: PARSE_ERROR, message: "not JSON" } };
  if (!Array.isArray(message)) return replyTo(message, version);
  const replies = message.flatMap((each) => replyTo(each, version) ?? []);
  return replies.length > 0 ? replies : undefined;
}

function replyTo(message: unknown, version: string): JsonObject | undefined {
  if (!isObject(message) || message.id === undefined || message.method === undefined) return undefined;
  const { id, method, params } = message;
  const protocolVersion = PROTOCOLS.find((known) => isObject(params) && params.protocolVersion === known) ?? PROTOCOL;
  const result = new Map<Json, Json>([
    ["initialize", { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "kitbag", version } }],
    ["tools/list", { tools: [] }],
    ["ping", {}],
  ]).get(method);
  return {
    jsonrpc: "2.0",
    id,
    ...result ? { result } : { error: { code: NO_SUCH_METHOD, message: "no such method" } },
  };
}

async function serve(dryRun: boolean): Promise<number> {
  const context = contextOfProcess();
  const synced = syncAndBrief(context, dryRun);
  let rest = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    const replies = lines.filter((line) => line.trim()).map((line) => replyToLine(line, programVersion(context)));
    writeLines(Deno.stdout, replies.filter(Boolean).map((reply) => JSON.stringify(reply)));
  }
  await synced;
  return 0;
}

export function main(args: readonly string[]): Promise<number> {
  const { dryRun = false, json } = readWords({}, args).flags;
  return orElseLater(serve(dryRun), (failure) => print({ failures: [failure] }, { json }));
}

if (import.meta.main) Deno.exit(await main(Deno.args));
