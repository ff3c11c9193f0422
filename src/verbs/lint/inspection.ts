import { KitbagError } from "../../base/errors.ts";
import { suggestion } from "../../base/nearest.ts";
import type { Machine } from "../../engine/machine.ts";
import { lineOfKey } from "../../formats/yaml.ts";
import { fitFailure } from "../shared/remedies.ts";

export interface Place {
  path: string;
  line?: number;
}

export interface Problem extends Required<Place> {
  /** A warning is a budget or a matter of style. */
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

  /** Records an error of the code that installs. `place` fills in what the error does not know. */
  addFault(error: unknown, place: Place, level: Problem["level"] = "error"): undefined {
    if (!(error instanceof KitbagError)) throw error;
    const { path = place.path, line = path === place.path ? place.line : undefined, remedy } =
      fitFailure(error).details;
    this.add(level, { path, line }, error.message, remedy);
  }

  attempt<T>(place: Place, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      return this.addFault(error, place);
    }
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
