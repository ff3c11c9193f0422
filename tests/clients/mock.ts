// A model that records what it is sent and answers "ok".
const ANSWER = "ok";

/** The events of one streamed reply, by the end of the request's path. */
const ROUTES = {
  "/v1/messages": ({ model }) => [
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
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: ANSWER } },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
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
};

const stringsOf = (value) => typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsOf);

/** `requests` holds each request for a reply. Its `text` is every string in the body. */
export function startMock() {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const path = new URL(request.url).pathname;
    const route = Object.keys(ROUTES).find((ending) => path.endsWith(ending));
    if (!route || request.method !== "POST") return new Response(null, { status: 404 });
    const body = await request.json();
    requests.push({ path, headers: Object.fromEntries(request.headers), body, text: stringsOf(body).join("\n") });
    const events = ROUTES[route](body).map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } });
  });
  return { url: `http://127.0.0.1:${server.addr.port}`, requests, stop: () => server.shutdown() };
}
