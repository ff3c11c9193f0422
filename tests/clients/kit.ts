// The kits that the clients are given. Each item has a phrase that stands nowhere else, to be counted in a request.
import { skill } from "../support/home.ts";

export const KIT = {
  "profiles/default.yaml": "sources: [{ from: ., rule: true }]\n",
  "rules/tea.md": "Warm the pot first.\n",
  "rules/toast.md": "Butter to the edges.\n",
  "skills/brew-oolong/SKILL.md": skill("brew-oolong", "Brews a pot of oolong.", "Steep for four minutes.\n"),
};

export const PROMPTS = ["Greet the guest.", "Offer a biscuit."];

export const HOOKED_KIT = {
  ...KIT,
  "profiles/default.yaml": `${KIT["profiles/default.yaml"]}hooks: [session-start]\n`,
  "prompts/session-start/10-greet.md": `${PROMPTS[0]}\n`,
  "prompts/session-start/20-offer.md": `${PROMPTS[1]}\n`,
};

export const SERVER_LOG = "kettle.log";

/** One of everything but hooks. */
export function fullKit(home, mock) {
  const args = ["run", "-qA", "--no-config", `${import.meta.dirname}/mcp_server.ts`, home.path(SERVER_LOG)];
  const kettle = { command: Deno.execPath(), args, env: { WATER: "${WATER}" } };
  const urn = { url: `${mock.url}/mcp`, headers: { "X-Water": "${WATER}" } };
  return {
    ...KIT,
    "profiles/default.yaml": `${KIT["profiles/default.yaml"]}mcp: ${JSON.stringify({ kettle, urn })}\n`,
    "rules/jam.md": '---\npaths: ["pantry/**/*.{jam,jelly}"]\n---\nLabel every jar.\n',
    "rules/mention.md": "Ask @secret.md about @types/node before noon.\n",
    "agents/tea-taster.md":
      "---\nname: tea-taster\ndescription: 'Tastes: then judges.'\ntools: Read\n---\nSlurp loudly.\n",
    "commands/pour.md": "---\ndescription: Pours a cup.\n---\nFill the cup of $ARGUMENTS now.\n",
  };
}
