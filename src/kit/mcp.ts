import * as z from "zod/mini";
import { oneOf, option, strict } from "../formats/validate.ts";
import { scalarText, words } from "../sources/entry.ts";
import { whenSchema } from "../sources/when.ts";

export const mcpServerSchema = strict({
  type: option(oneOf(["stdio", "http", "sse"]), "Needed only for sse"),
  command: option(z.string().check(z.minLength(1)), "The program of a stdio server"),
  args: option(z.array(scalarText), "The program's arguments"),
  env: option(z.record(z.string(), scalarText), "Write ${NAME} for a value from the environment"),
  url: option(z.string().check(z.minLength(1)), "The address of an HTTP server"),
  headers: option(z.record(z.string(), scalarText), "Sent with each HTTP request"),
  agents: option(words, "The only agents that get it"),
  when: whenSchema,
  name: option(z.string().check(z.minLength(1)), "Its name in the agents' files, if not its key here"),
  extra: option(z.record(z.string(), z.record(z.string(), z.json())), "By agent, further keys for its entry"),
}).check(
  z.refine(({ command, url }) => (command === undefined) !== (url === undefined), "give either command or url"),
  z.refine(
    ({ url, args, env, headers }) => url === undefined ? !headers : !args && !env,
    "args and env go with command, and headers with url",
  ),
  z.refine(
    ({ type, command, url }) => type === undefined || (type === "stdio" ? !url : !command),
    "stdio goes with command, and http and sse with url",
  ),
);

export type McpServer = z.output<typeof mcpServerSchema>;
