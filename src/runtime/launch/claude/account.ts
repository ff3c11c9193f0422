// Whose account a session runs on. Claude takes a credential or a server from its environment over its folder's login,
// so the shell's belong to the default profile alone.
import type { Context } from "../../../base/context.ts";
import type { Disk } from "../../../base/disk.ts";
import { type Notice, orElse } from "../../../base/errors.ts";
import { isAuth, isProviderVariable, isRouting, providerFile } from "../../../kit/claude_variables.ts";
import { DEFAULT_PROFILE } from "../../../kit/names.ts";
import type { LaunchRequest } from "../client.ts";
import { shellVariables } from "../environment.ts";
import type { Provider } from "./provider.ts";
import { type Settings, settingsFile, stateFile } from "./settings.ts";

/** Makes Claude take the login of another folder than the profile's. */
export const LOGIN_FOLDER = "CLAUDE_SECURESTORAGE_CONFIG_DIR";

/** The variables that bring or redirect a login, beside those of a provider. */
const OTHER_LOGIN = new RegExp(
  `^(?:${LOGIN_FOLDER}|CLAUDE_CODE_(?:CUSTOM_OAUTH_URL|ORGANIZATION_UUID|HOST_CREDS_FILE|HOST_AUTH_ENV_VAR))$`,
);
const MODEL_CHOICE = /_MODEL(?:_|$)|_MAX_CONTEXT_TOKENS$|^ANTHROPIC_BETAS$/;

/** A launch, or `doctor`'s trial of one, which has no options. */
type Session = Pick<LaunchRequest, "disk" | "context" | "profile"> & Partial<Pick<LaunchRequest, "options">>;

/** The shell's environment, parted into what Claude gets and the names that it does not. */
export interface Inheritance {
  inherited: Context["env"];
  withheld: string[];
}

/** The file that shows a login. On macOS the token is in the Keychain, and only the state file tells. */
export function loginEvidence(disk: Disk, folders: readonly string[], state: Settings): string | undefined {
  const credentials = folders.map((folder) => settingsFile(disk, `${folder}/.credentials.json`)).find(({ read }) =>
    read().claudeAiOauth
  );
  if (credentials) return credentials.path;
  const { oauthAccount, primaryApiKey } = state.read();
  return oauthAccount || primaryApiKey ? state.path : undefined;
}

/** A file that cannot be read may hold a login. */
function mayHaveLogin({ disk, context, profile }: Session): boolean {
  const state = stateFile(disk, context, profile);
  return orElse(() => loginEvidence(disk, [profile.folder], state) !== undefined) ?? true;
}

function usesShellsAccount(session: Session): boolean {
  const { context, profile, options } = session;
  if (profile.name === DEFAULT_PROFILE || profile.isUsualFolder) return true;
  // `CLAUDE_CONFIG_DIR=… ANTHROPIC_AUTH_TOKEN=… claude` names a folder and its key together.
  const isShellsFolder = options?.plain && profile.path === undefined && context.env.CLAUDE_CONFIG_DIR !== undefined;
  return Boolean(isShellsFolder) && !mayHaveLogin(session);
}

export function isSwitchedOn(value = ""): boolean {
  return !/^(?:0|false|)$/.test(value);
}

export function inheritanceOf(session: Session, provider: Provider | undefined): Inheritance {
  const shell = shellVariables(session.context);
  const names = Object.keys(shell);
  const hasOwnAccount = !usesShellsAccount(session);
  // The shell's models are those of the shell's server.
  const changesServer = hasOwnAccount && names.some((name) => isRouting(name) && isSwitchedOn(shell[name]));
  const isWithheld = (name: string): boolean => {
    if (OTHER_LOGIN.test(name)) return hasOwnAccount;
    if (!isProviderVariable(name)) return false;
    if (provider || changesServer) return true;
    return hasOwnAccount && !MODEL_CHOICE.test(name);
  };
  return {
    inherited: Object.fromEntries(Object.entries(shell).filter(([name]) => !isWithheld(name))),
    withheld: names.filter(isWithheld),
  };
}

/** Names what a user may miss: the shell's server, or its credential where the profile has no login yet. */
export function withheldNotices(session: Session, { withheld }: Inheritance): Notice[] {
  const { context, profile } = session;
  const missed = withheld.filter((name) => isSwitchedOn(context.env[name]))
    .filter((name) => isRouting(name) || (isAuth(name) && !mayHaveLogin(session)));
  if (missed.length === 0) return [];
  const message = `"${profile.name}" has its own account, so it does not get your shell's ${missed.join(" or ")}. ` +
    `Its own go in ${providerFile(profile.folder)}.`;
  return [{ level: "info", message }];
}
