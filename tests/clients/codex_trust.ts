import { trustHash } from "../../src/agents/codex/mod.ts";

const CONFIG = ".codex/config.toml";

/** Records what a person's approval would. The hash is doctor's, so a hook that then runs proves it right. */
export function trustProjectAndHooks(home) {
  const hookFiles = [".codex/hooks.json", "shop/.codex/hooks.json"]
    .filter((path) => home.exists(path) && home.json(path).hooks.SessionStart);
  const tables = [
    `[projects."${home.cwd}"]\ntrust_level = "trusted"\n`,
    ...hookFiles.map((path) => {
      const [{ matcher, hooks: [handler] }] = home.json(path).hooks.SessionStart;
      return `[hooks.state."${home.path(path)}:session_start:0:0"]\ntrusted_hash = "${trustHash(matcher, handler)}"\n`;
    }),
  ];
  const text = home.exists(CONFIG) ? home.read(CONFIG) : "";
  home.write({ [CONFIG]: [text, ...tables.filter((table) => !text.includes(table))].join("\n") });
}
