import { unknownName } from "../../base/words.ts";
import { CLIENT_IDS } from "../../kit/names.ts";
import { client as claude } from "./claude/mod.ts";
import type { Client } from "./client.ts";

/** Deno analyses a literal import at start-up even if it never runs, so the others' names are computed. */
export async function loadClient(id: string = claude.id): Promise<Client> {
  if (id === claude.id) return claude;
  if (!CLIENT_IDS.some((each) => each === id)) throw unknownName("client", id, CLIENT_IDS);
  return (await import(import.meta.resolve(`./${id}/mod.ts`))).client;
}
