import { isObject } from "../base/json.ts";
import { absolutePath } from "../base/paths.ts";
import type { Quirks } from "./agent.ts";
import { claudeClient } from "./claude/mod.ts";
import type { Client } from "./client.ts";
import { codexClient } from "./codex/mod.ts";

const copilotClient: Client = {
  question: {
    args: ["instruction", "list", "--json"],
    hasRule: (answer, { path, importedBy }, { disk, home, cwd, root }) =>
      importedBy !== undefined ||
      answer.filter(isObject).filter(({ defaultDisabled }) => !defaultDisabled)
        .flatMap(({ sourcePath }) => String(sourcePath).split(" + "))
        .some((each) => disk.real(absolutePath(each, home, root ?? cwd)) === disk.real(path)),
  },
};

export const CLIENTS: Record<NonNullable<Quirks["client"]>, Client> = {
  claude: claudeClient,
  codex: codexClient,
  copilot: copilotClient,
};
