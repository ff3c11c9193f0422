// An MCP server with no tools. An agent that has no hook still starts its servers, and so gets one sync a session.
import { contextOfProcess, programVersion } from "../base/context.ts";
import { isObject, type Json } from "../base/json.ts";
import { writeLines } from "../base/terminal.ts";
import { syncAndBrief } from "./session_start/sync.ts";

const PROTOCOL = "2025-06-18";
const [PARSE_ERROR, NO_SUCH_METHOD] = [-32700, -32601];

function replyTo(line: string, version: string): Json | undefined {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    return { jsonrpc: "2.0", id: null, error: { code: PARSE_ERROR, message: "not JSON" } };
  }
  if (!isObject(message) || message.id === undefined || message.method === undefined) return undefined;
  const { id, method, params } = message;
  const protocolVersion = isObject(params) && typeof params.protocolVersion === "string"
    ? params.protocolVersion
    : PROTOCOL;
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

export async function main(args: readonly string[]): Promise<number> {
  if (args.includes("--help") || args.includes("-h")) {
    writeLines(Deno.stdout, [
      "USAGE\n  kitbag mcp-serve\n\nAn MCP server on stdio with no tools, which syncs once when it starts.",
    ]);
    return 0;
  }
  const context = contextOfProcess();
  const synced = syncAndBrief(context, args.some((word) => ["--dry-run", "--dryrun", "-n"].includes(word)));
  let rest = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    const replies = lines.filter((line) => line.trim()).flatMap((line) => replyTo(line, programVersion(context)) ?? []);
    writeLines(Deno.stdout, replies.map((reply) => JSON.stringify(reply)));
  }
  await synced;
  return 0;
}
