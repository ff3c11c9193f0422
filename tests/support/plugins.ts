// A made-up marketplace.
import { skill } from "./home.ts";

const json = (value) => `${JSON.stringify(value)}\n`;

export const marketplace = (word = "first") => ({
  ".claude-plugin/marketplace.json": json({
    name: "acme",
    owner: { name: "acme" },
    plugins: [{ name: "old-pot", source: "./pot" }, { name: "pot", source: "./pot" }, { name: "cup", source: "./cup" }],
  }),
  "pot/.claude-plugin/plugin.json": json({ name: "pot", version: "1.0.0" }),
  [`pot/skills/brew-${word}/SKILL.md`]: skill(`brew-${word}`),
  "pot/skills/pour/SKILL.md": skill("pour", "Pours.", `Pour the ${word}.\n`),
  "pot/hooks/hooks.json": json({ hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } }),
  "cup/.claude-plugin/plugin.json": json({ name: "cup" }),
  "cup/gemini-extension.json": json({ name: "cup", version: "1.0.0" }),
  "cup/skills/sip/SKILL.md": skill("sip"),
});
