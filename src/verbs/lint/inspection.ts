import * as z from "zod/mini";
import { Exit, type KitbagError, orElse } from "../../base/errors.ts";
import { suggestion } from "../../base/words.ts";
import type { Machine } from "../../engine/machine.ts";
import { strict, validateLeniently } from "../../formats/validate.ts";
import { lineOfKey, parseYaml } from "../../formats/yaml.ts";
import { lintSettingsPath } from "../../kit/not_secrets.ts";
import { words } from "../../sources/entry.ts";
import { fitFailure } from "../shared/remedies.ts";

const limit = (usual: number) => z._default(z.number("expected a number").check(z.int(), z.nonnegative()), usual);

const settingsSchema = strict({
  budgets: z.prefault(
    strict({
      rules: limit(8192),
      description: z.prefault(strict({ min: limit(80), max: limit(1024) }), {}),
      descriptions: limit(12_000),
    }),
    {},
  ),
  sections: z.optional(strict({ require: words, only: z.optional(words), skip: z.optional(words) })),
  ignore: z.optional(words),
  notSecrets: z.optional(words),
});

export type Settings = z.output<typeof settingsSchema>;

export function settingsPath({ folder }: Inspection): string {
  return lintSettingsPath(folder);
}

/** What `lint.yaml` asks for. Where it is missing or invalid, the defaults hold. */
export function readSettings(inspection: Inspection): Settings {
  return inspection.readYaml(settingsPath(inspection), settingsSchema) ?? settingsSchema.parse({});
}

export interface Place {
  path: string;
  line?: number;
}

export interface Problem extends Required<Place> {
  /** A warning fails the run only under `--strict`. */
  level: "error" | "warning";
  reason: string;
  remedy?: string;
}

/** One run over a kit or a source. Profiles share files, so what is found twice is kept once. */
export class Inspection {
  readonly #problems = new Map<string, Problem>();

  constructor(readonly machine: Machine, readonly folder: string) {}

  get problems(): Problem[] {
    return [...this.#problems.values()];
  }

  add(level: Problem["level"], { path, line = 1 }: Place, reason: string, remedy?: string): void {
    this.#problems.set(`${path}:${line}: ${reason}`, { path, line, level, reason, remedy });
  }

  /** Records an error that an install would stop at. `place` is used where the error names no file or line. */
  addFault(error: KitbagError, place: Place, level: Problem["level"] = "error"): undefined {
    const { path = place.path, line = path === place.path ? place.line : undefined, remedy } =
      fitFailure(error).details;
    this.add(level, { path, line }, error.message, remedy);
  }

  /** Runs `read`. If it fails, records the error and gives nothing. */
  attempt<T>(place: Place, read: () => T, level?: Problem["level"]): T | undefined {
    return orElse(read, (error) => this.addFault(error, place, level));
  }

  /** The valid part of an optional YAML file. Every fault in it is recorded. */
  readYaml<Schema extends z.ZodMiniType>(path: string, schema: Schema): z.output<Schema> | undefined {
    return this.attempt({ path }, () => {
      const origin = { path, text: this.machine.disk.text(path, Exit.usage) ?? "", exit: Exit.usage };
      const data = parseYaml(origin.text, path, Exit.usage) ?? {};
      return validateLeniently(schema, data, origin, (fault) => this.addFault(fault, { path }));
    });
  }

  requireKnown(place: Place, what: string, name: string, known: readonly string[], level: Problem["level"]): void {
    if (!known.includes(name)) this.add(level, place, `unknown ${what} "${name}"`, suggestion(name, known));
  }

  requireAgents(place: Place, ids: readonly string[] = []): void {
    for (const id of ids.filter((each) => !this.machine.agent(each))) {
      this.requireKnown(place, "agent", id, this.machine.agents.map((agent) => agent.id), "error");
    }
  }

  /** A key's place in a YAML file that has been parsed. */
  keyIn(path: string, keys: readonly PropertyKey[]): Place {
    return { path, line: lineOfKey(this.machine.disk.text(path) ?? "", keys) };
  }
}

/** A frontmatter key's place. It goes by the text, since frontmatter need not be valid YAML. */
export function fieldIn(path: string, text: string, key: string): Place {
  return { path, line: Math.max(1, text.split("\n").findIndex((line) => line.startsWith(`${key}:`)) + 1) };
}
