import { flagWords, operandsOf, type Options } from "../options.ts";

export const SUBCOMMANDS =
  ("exec e review resume fork agents login logout mcp mcp-server plugin app app-server remote-control completion update doctor sandbox debug apply cloud queue " +
    "archive unarchive delete migrate-rollouts migrate-nfs-db exec-server execpolicy features help").split(" ");

const VALUE_FLAGS =
  /^(?:-[cimpsCao]|--(?:config|enable|disable|remote|remote-auth-token-env|env|image|model|local-provider|profile|sandbox|cd|add-dir|ask-for-approval|color|thread-source|cyber-access-program|output-\S+))$/;

export function takesValue(flag: string): boolean {
  return VALUE_FLAGS.test(flag);
}

export function isInteractive({ subcommand }: Options): boolean {
  return subcommand === undefined || subcommand === "resume" || subcommand === "fork";
}

export function resumes({ args }: Options): boolean {
  return /^(?:(?:exec|e)\0)?(?:resume|fork)(?:\0|$)/.test(operandsOf({ takesValue }, args).join("\0"));
}

/** Every value of a flag, in each way that Codex takes one. */
export function flagValues(args: readonly string[], ...spellings: string[]): string[] {
  const prefixes = spellings.map((flag) => flag.startsWith("--") ? `${flag}=` : `${flag}=?`);
  const attached = new RegExp(`^(?:${prefixes.join("|")})(.+)`, "s");
  return flagWords(args).flatMap((word, index) =>
    spellings.includes(word) ? args[index + 1] ?? [] : attached.exec(word)?.[1] ?? []
  );
}
