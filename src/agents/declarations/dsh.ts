import type { Agent } from "../agent.ts";
import { CHECKED_ON } from "./shapes.ts";

export const dsh: Agent = {
  id: "dsh",
  name: "dsh",
  checked: { date: CHECKED_ON, version: "0.1.0-rc.8" },
  command: "dsh",
  home: { default: "~/.dsh", variables: [{ name: "DSH_HOME" }] },
  user: {
    rules: [{ file: "{home}/AGENTS.md", limit: 65_536 }],
    skills: ["~/.agents/skills", "{home}/skills"],
    pluginRows: "{home}/cordis.patch.yml",
  },
  project: {
    rules: [
      { file: "AGENTS.md", limit: 65_536 },
      { file: "CLAUDE.md", write: "never" },
      { file: "AGENTS.local.md", personal: true, write: "never" },
      { file: "CLAUDE.local.md", personal: true, write: "never" },
    ],
    skills: [".agents/skills", ".dsh/skills"],
  },
  rulesLimit: 65_536,
  quirks: {
    refuses: ["loose-yaml", "no-name", "odd-name"],
    serverNames: { characters: "a-zA-Z0-9_-", length: 32 },
    sharedFolderVariable: "DSH_AGENTS_HOME",
    hidesManualSkills: true,
    descriptionLength: 1024,
    statePaths: ["auth.json", ".credentials.*"],
  },
  notes: [
    "Past its limit it drops the user's file whole.",
    "Its hook needs a bridge package that only some releases ship, and was not tested.",
  ],
};
