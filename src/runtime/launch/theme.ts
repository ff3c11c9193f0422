import type { Context } from "../../base/context.ts";
import type { Disk } from "../../base/disk.ts";
import { orElse } from "../../base/errors.ts";
import { encode, withoutBom } from "../../base/text.ts";
import type { Launchable } from "./client.ts";

const USER_VARIABLE = "kitbag_theme";

export function themeKey(disk: Disk, { folder, name, wezterm }: Launchable): string {
  // A colour is no reason to stop a launch.
  const text = orElse(() => disk.text(`${folder}/wezterm-theme`)) ?? "";
  return withoutBom(text).split("\n")[0]?.trim() || wezterm?.theme || name;
}

function themeSequence(key: string, inTmux: boolean): string {
  const sequence = `\x1b]1337;SetUserVar=${USER_VARIABLE}=${btoa(String.fromCharCode(...encode(key)))}\x07`;
  return inTmux ? `\x1bPtmux;\x1b${sequence}\x1b\\` : sequence;
}

/** Tells the terminal which theme the pane wants. Other terminals than WezTerm ignore it. */
export class Theme {
  #key: string | undefined;

  constructor(readonly env: Context["env"]) {}

  get isShown(): boolean {
    return this.#key !== undefined;
  }

  show(key: string | undefined = this.#key): void {
    const { KITBAG_NO_THEME: off, TERM } = this.env;
    if (key === undefined || !Deno.stdout.isTerminal() || TERM === "dumb" || off && off !== "0") return;
    this.#key = key;
    this.#send(key);
  }

  reset(): void {
    if (this.isShown) this.#send("");
    this.#key = undefined;
  }

  #send(key: string): void {
    try {
      Deno.stdout.writeSync(encode(themeSequence(key, Boolean(this.env.TMUX))));
    } catch {
      // The terminal has hung up, and took its theme along.
    }
  }
}
