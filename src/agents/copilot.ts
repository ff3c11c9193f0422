import { isObject } from "../base/json.ts";
import { absolutePath } from "../base/paths.ts";
import type { Client } from "./clients.ts";

export const copilotClient: Client = {
  question: {
    args: ["instruction", "list", "--json"],
    hasRule: (answer, { path, importedBy }, { disk, home, cwd, root }) =>
      importedBy !== undefined ||
      answer.filter(isObject).filter(({ defaultDisabled }) => !defaultDisabled)
        .flatMap(({ sourcePath }) => String(sourcePath).split(" + "))
        .some((each) => disk.real(absolutePath(each, home, root ?? cwd)) === disk.real(path)),
  },
};
