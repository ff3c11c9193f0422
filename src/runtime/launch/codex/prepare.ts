import { DEFAULT_PROFILE } from "../../../kit/names.ts";
import type { Client, LaunchRequest, Prepared } from "../client.ts";
import { environmentFor, sessionSecrets } from "../environment.ts";
import { flagWords, usage } from "../options.ts";
import { isInteractive } from "./arguments.ts";
import { configFlags, type Override } from "./overrides.ts";
import { loadProvider, OPENAI_ACCOUNT, OPENAI_CREDENTIALS } from "./provider.ts";

/** It reads Codex's settings, and so needs packages. The name is computed, so that other launches do not analyse them. */
function modes(): Promise<typeof import("./mode.ts")> {
  return import(import.meta.resolve("./mode.ts"));
}

/** Ours go first and are all `-c`, so that any flag of the user's wins. */
export async function prepare(client: Client, request: LaunchRequest): Promise<Prepared> {
  const { context, profile, mode, from, options, notices } = request;
  if (from) throw usage("Codex cannot resume a conversation of another folder", "Leave out --from.");
  const provider = loadProvider(request);
  const isShared = profile.path !== undefined && profile.codex?.dir === undefined;
  if (request.bound === profile.name && isShared && !provider) {
    notices.push({
      level: "info",
      path: profile.path,
      message: "has no codex.dir, so Codex uses the login that profiles share.",
    });
  }
  const { overrides = [], variables = {}, args = options.args } = mode
    ? (await modes()).partOf(client, request, mode)
    : {};
  const ours: Override[] = [
    ["model", provider?.model ?? mode?.codex?.model],
    ...provider
      ? [["model_provider", provider.id], [`model_providers.${provider.id}`, provider.table]] as Override[]
      : [],
    ...overrides,
  ];
  // The background server keeps the environment, and so the key, of the session that started it.
  const isAlone = isInteractive(options) &&
    !flagWords(args).some((word) => /^--(?:no-daemon|remote)(?:=|$)/.test(word));
  const hasOwnAccount = provider !== undefined || client.ownFolder(profile, context) !== undefined ||
    !profile.path && profile.name !== DEFAULT_PROFILE;
  const environment = environmentFor(client, request, {
    own: variables,
    fetched: [
      ...provider?.fetched ?? [],
      ...sessionSecrets(client, request).filter(({ name }) => name !== provider?.fetched[0]?.name),
    ],
    unwanted: hasOwnAccount
      ? [...OPENAI_CREDENTIALS, ...OPENAI_ACCOUNT].filter((name) => name !== provider?.credential)
      : [],
  });
  return { args: [...configFlags(ours), ...isAlone ? ["--no-daemon"] : [], ...args], environment };
}
