// Runs the Lua on stdin. It is a process of its own, so that wasmoon stays out of the lock that users download.
// deno-lint-ignore no-import-prefix
import { LuaFactory } from "npm:wasmoon@1.16.0";

const { files, script } = await new Response(Deno.stdin.readable).json();
const factory = new LuaFactory();
for (const [path, text] of Object.entries(files)) await factory.mountFile(path, text);
await factory.mountFile("/script.lua", script);
await (await factory.createEngine()).doFile("/script.lua");
