// A model that records what it is sent and answers "ok", and an MCP server over HTTP.
import { answerTo } from "./mcp_server.ts";

const ANSWER = "ok";

/** The events of one streamed reply, by the end of the request's path. Two of them can reply with a tool call. */
const ROUTES = {
  "/v1/messages": ({ model }, call) => [
    {
      type: "message_start",
      message: {
        id: `msg_${crypto.randomUUID()}`,
        type: "message",
        role: "assistant",
        model,
        content: [],
        usage: { input_tokens: 110000, output_tokens: 0 },
      },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: call
        ? { type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name: call.name, input: {} }
        : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call
        ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
        : { type: "text_delta", text: ANSWER },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ],
  "/v1/responses": () => [
    { type: "response.created", response: { id: "response" } },
    {
      type: "response.output_item.done",
      item: { id: "message", type: "message", role: "assistant", content: [{ type: "output_text", text: ANSWER }] },
    },
    { type: "response.completed", response: { id: "response" } },
  ],
  "/v1/chat/completions": ({ model }, call) => {
    const called = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const said = call
      ? { tool_calls: [{ index: 0, id: "call", type: "function", function: called }] }
      : { content: ANSWER };
    return [{ delta: { role: "assistant", ...said } }, { delta: {}, finish_reason: call ? "tool_calls" : "stop" }].map((
      choice,
    ) => ({
      id: "completion",
      object: "chat.completion.chunk",
      model,
      choices: [{ index: 0, ...choice }],
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    }));
  },
  ":streamGenerateContent": () => [
    { candidates: [{ content: { role: "model", parts: [{ text: ANSWER }] }, finishReason: "STOP" }] },
  ],
};

const eventText = (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;

const stringsOf = (value) => typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsOf);

/**
 * `requests` holds each request for a reply; its `text` is every string in the body. `mcpHeaders` holds the headers of
 * each MCP request. A `{ name, input }` in `toolCalls` is the next reply to a request that offers tools.
 */
export function startMock(hostname = "127.0.0.1") {
  const [requests, mcpHeaders, toolCalls] = [[], [], []];
  const server = Deno.serve({ hostname, port: 0, onListen() {} }, async (request) => {
    const [path, headers] = [new URL(request.url).pathname, Object.fromEntries(request.headers)];
    if (/^\/(?:amp|api\/internal)\b/.test(path)) {
      const user = { id: "user", email: "user@example.com", username: "user", features: [] };
      return Response.json({ ok: true, result: request.url.includes("getUserInfo") ? user : [] });
    }
    if (path === "/mcp") {
      if (request.method !== "POST") return new Response(null, { status: 405 });
      mcpHeaders.push(headers);
      const answer = answerTo(await request.json());
      return answer ? Response.json(answer) : new Response(null, { status: 202 });
    }
    const route = Object.keys(ROUTES).find((ending) => path.endsWith(ending));
    if (!route || request.method !== "POST") return new Response(null, { status: 404 });
    const body = await request.json();
    requests.push({ path, headers, body, text: stringsOf(body).join("\n") });
    const events = ROUTES[route](body, body.tools?.length ? toolCalls.shift() : undefined).map(eventText);
    if (route === "/v1/chat/completions") events.push("data: [DONE]\n\n");
    return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  });
  const url = `http://${hostname}:${server.addr.port}`;
  return { url, requests, mcpHeaders, toolCalls, stop: () => server.shutdown() };
}
