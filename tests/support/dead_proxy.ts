/** A proxy on loopback that hangs up on every caller, and counts them. */
export function deadProxy() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const url = `http://127.0.0.1:${listener.addr.port}`;
  const proxy = {
    calls: 0,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, http_proxy: url, https_proxy: url, NO_PROXY: "", no_proxy: "" },
    async [Symbol.asyncDispose]() {
      listener.close();
      await serving;
    },
  };
  const serving = (async () => {
    for await (const connection of listener) {
      proxy.calls++;
      connection.close();
    }
  })();
  return proxy;
}
