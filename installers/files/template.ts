import { Liquid, LiquidError } from "liquidjs";
import type { ScopeContext } from "../../src/agents/loading/places.ts";
import { Exit, KitbagError } from "../../src/base/errors.ts";
import type { Json } from "../../src/base/json.ts";
import type { Profile } from "../../src/kit/profile.ts";

/** `config set` gives text, and "false" is true to a template, so an override keeps the type that the profile chose. */
function typedLike(usual: Json | undefined, override: Json): Json {
  if (typeof usual === "boolean" && (override === "true" || override === "false")) return override === "true";
  const isNumber = typeof usual === "number" && typeof override === "string" && String(Number(override)) === override;
  return isNumber ? Number(override) : override;
}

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
  const vars = { ...profile.vars };
  for (const [name, value] of Object.entries(config.vars ?? {})) vars[name] = typedLike(vars[name], value);
  const scope = { ...vars, vars, profile: profile.name, os, hostname, home };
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
