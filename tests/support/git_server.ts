// Repositories for a scratch home: reached as GitHub's through insteadOf, or served on loopback.
import { preloadedArgs } from "./home.ts";

export const memory = (name, body = `Body of ${name}.\n`, extra = "") =>
  `---\nname: ${name}\ndescription: About ${name}.\n${extra}---\n${body}`;

/** Makes `owner/repo` lead to `base`, by default the home's own `hub` folder. */
export function redirectGitHub(home, base = `file://${home.path("hub")}/`, more = "") {
  home.write({ ".gitconfig": `[url "${base}"]\n\tinsteadOf = https://github.com/\n${more}` });
}

/** Commits to `owner/repo` in the home's hub, and gives the commit. */
export function publish(home, name, files = {}) {
  if (!home.exists(".gitconfig")) redirectGitHub(home);
  return home.commit(`hub/${name}`, files);
}

/** Makes every fetch, and the last quiet sync, look two hours old. */
export function passTime(home) {
  const then = new Date(Date.now() - 2 * 3_600_000);
  for (
    const key of home.list(".agents/kitbag/store").filter((name) =>
      home.exists(`.agents/kitbag/store/${name}/fetch.json`)
    )
  ) {
    home.edit(
      `.agents/kitbag/store/${key}/fetch.json`,
      (text) => text.replace(/\d{4}-[\d-]+T[^"]+/g, then.toISOString()),
    );
  }
  const stamp = ".agents/kitbag/cache/quiet-sync";
  if (home.exists(stamp)) Deno.utimeSync(home.path(stamp), then, then);
}

/** Runs kitbag after `script`, which may break the runtime under it. */
export function runAfter(home, script, ...args) {
  home.write({ "preload.js": script });
  return home.exec(Deno.execPath(), preloadedArgs([home.path("preload.js")], args));
}

function serve(handler, options = {}) {
  const requests = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {}, ...options }, (request) => {
    const url = new URL(request.url);
    requests.push({ path: url.pathname, authorization: request.headers.get("authorization") });
    return handler(request, url);
  });
  return { requests, host: `127.0.0.1:${server.addr.port}`, [Symbol.asyncDispose]: () => server.shutdown() };
}

async function backend(home, request, url) {
  const child = new Deno.Command("git", {
    args: ["-c", "uploadpack.allowFilter=true", "http-backend"],
    clearEnv: true,
    env: {
      PATH: "/usr/bin:/bin",
      GIT_PROJECT_ROOT: home.path("hub"),
      GIT_HTTP_EXPORT_ALL: "1",
      GIT_PROTOCOL: request.headers.get("git-protocol") ?? "",
      HTTP_CONTENT_ENCODING: request.headers.get("content-encoding") ?? "",
      CONTENT_TYPE: request.headers.get("content-type") ?? "",
      REQUEST_METHOD: request.method,
      PATH_INFO: url.pathname,
      QUERY_STRING: url.search.slice(1),
    },
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  // It may answer without reading.
  await new Blob([await request.arrayBuffer()]).stream().pipeTo(child.stdin).catch(() => {});
  const { stdout } = await child.output();
  const [head] = new TextDecoder("latin1").decode(stdout).split("\r\n\r\n");
  const headers = new Headers(head.split("\r\n").map((line) => line.split(/: (.*)/).slice(0, 2)));
  return new Response(stdout.subarray(head.length + 4), { status: parseInt(headers.get("status") ?? "200"), headers });
}

/** The hub over git's smart HTTP. `before` may delay a request, and `password` closes the hub to all others. */
export function gitServer(home, { password = undefined, before = () => {} } = {}) {
  const server = serve(async (request, url) => {
    await before(url);
    const given = atob(request.headers.get("authorization")?.replace("Basic ", "") ?? "");
    if (password === undefined || given.endsWith(`:${password}`)) return await backend(home, request, url);
    return new Response("", { status: 401, headers: { "www-authenticate": 'Basic realm="hub"' } });
  });
  return { ...server, url: `http://${server.host}/` };
}

/** The hub's archives over TLS, at GitHub's addresses. `env` is a machine that trusts it and has no git. */
export async function tarballServer(home) {
  const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
  const { code, text } = await home.exec("sh", [
    "-ec",
    `mkdir tls no-git; ln -s "$(command -v tar)" no-git/tar; cd tls
     echo subjectAltName=IP:127.0.0.1 > names
     openssl req -x509 ${newKey} -keyout ca.key -out ca.pem -subj /CN=authority
     openssl req ${newKey} -keyout key.pem -out request -subj /CN=hub
     openssl x509 -req -in request -CA ca.pem -CAkey ca.key -set_serial 1 -extfile names -out cert.pem`,
  ], { cwd: "." });
  if (code !== 0) throw new Error(text);
  const server = serve(async (_request, { pathname }) => {
    const [, name, ref] = /^(?:\/api\/v3\/repos)?\/(.+?)\/(?:archive|tarball)\/(.+?)(?:\.tar\.gz)?$/.exec(pathname);
    const args = ["archive", "--prefix=top/", "-o", home.path("tls/out.tar.gz"), ref];
    const isThere = home.exists(`hub/${name}`) && (await home.exec("git", args, { cwd: `hub/${name}` })).code === 0;
    return isThere ? new Response(Deno.readFileSync(home.path("tls/out.tar.gz"))) : new Response("", { status: 404 });
  }, { cert: home.read("tls/cert.pem"), key: home.read("tls/key.pem") });
  return { ...server, env: { PATH: home.path("no-git"), GH_HOST: server.host, DENO_CERT: home.path("tls/ca.pem") } };
}
