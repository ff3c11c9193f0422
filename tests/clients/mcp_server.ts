// An MCP server with one tool. Run as a program, it writes its WATER variable to the file given, and serves stdio.
const RESULTS = {
  "initialize": ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "kettle", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "boil", description: "Boils water.", inputSchema: { type: "object", properties: {} } }],
  }),
  "ping": () => ({}),
};

/** A notification has no id, and gets no answer. */
export function answerTo({ id, method, params }) {
  if (id === undefined) return undefined;
  const result = RESULTS[method]?.(params);
  return { jsonrpc: "2.0", id, ...result ? { result } : { error: { code: -32601, message: "Method not found" } } };
}

if (import.meta.main) {
  Deno.writeTextFileSync(Deno.args[0], Deno.env.get("WATER") ?? "");
  let unfinished = "";
  for await (const chunk of Deno.stdin.readable.pipeThrough(new TextDecoderStream())) {
    const lines = (unfinished + chunk).split("\n");
    unfinished = lines.pop();
    for (const line of lines.filter((each) => each.trim())) {
      const answer = answerTo(JSON.parse(line));
      if (answer) console.log(JSON.stringify(answer));
    }
  }
}
