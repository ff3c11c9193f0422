import * as z from "zod";
import { oneOf, strict } from "../formats/validate.ts";
import { scalarText, words } from "../sources/entry.ts";
import { whenSchema } from "../sources/when.ts";

export const mcpServerSchema = strict({
  type: oneOf(["stdio", "http", "sse"]).optional().describe("Needed only for sse"),
  command: z.string().min(1).optional().describe("The program of a stdio server"),
  args: z.array(scalarText).optional().describe("The program's arguments"),
  env: z.record(z.string(), scalarText).optional().describe("Write ${NAME} for a value from the environment"),
  url: z.string().min(1).optional().describe("The address of an HTTP server"),
  headers: z.record(z.string(), scalarText).optional().describe("Sent with each HTTP request"),
  agents: words.optional().describe("The only agents that get it"),
  when: whenSchema,
  name: z.string().min(1).optional().describe("Its name in the agents' files, if not its key here"),
  extra: z.record(z.string(), z.record(z.string(), z.json())).optional().describe(
    "By agent, further keys for its entry",
  ),
}).refine(({ command, url }) => (command === undefined) !== (url === undefined), "give either command or url")
  .refine(
    ({ url, args, env, headers }) => url === undefined ? !headers : !args && !env,
    "args and env go with command, and headers with url",
  ).refine(
    ({ type, command, url }) => type === undefined || (type === "stdio" ? !url : !command),
    "stdio goes with command, and http and sse with url",
  );

export type McpServer = z.output<typeof mcpServerSchema>;
