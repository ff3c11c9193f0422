import { Liquid, LiquidError } from "liquidjs";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import { Exit, KitbagError } from "../../src/base/errors.ts";
import { varsOf } from "../../src/kit/placeholders.ts";
import type { Profile } from "../../src/kit/profile.ts";

/** Renders Liquid over a profile's variables and this machine's. A template can read no other file. */
export function renderer(
  profile: Profile,
  { os, hostname, home, config }: ScopeContext,
): (text: string, path: string) => string {
  const liquid = new Liquid({
    strictVariables: true,
    strictFilters: true,
    templates: {},
    renderLimit: 5000,
    memoryLimit: 1e8,
  });
  const vars = varsOf(profile, config);
  const scope = { ...vars, vars, profile: profile.name, os, hostname, home, kitbag: { home, vars } };
  return (text, path) => {
    try {
      return liquid.parseAndRenderSync(text, scope);
    } catch (error) {
      if (!(error instanceof LiquidError)) throw error;
      const name = /^undefined variable: (?:vars\.)?([^\s,]+)/.exec(error.message)?.[1];
      throw new KitbagError(Exit.usage, error.message.replace(/, line:\d+.*/s, ""), {
        path,
        line: error.token.getPosition()[0],
        cause: name ? "undefined-variable" : undefined,
        remedy: name
          ? `Set it under vars in the profile, or here with \`kitbag config set vars.${name} VALUE\`.`
          : "Mend the template.",
      });
    }
  };
}
