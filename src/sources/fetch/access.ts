import { statusOf } from "../../base/disk.ts";
import { orElseLater } from "../../base/errors.ts";
import { type Env, git, run, type RunOptions } from "../../base/git.ts";
import { GITHUB } from "../location.ts";

/** How git may identify itself to one remote. */
export interface Access {
  env: Env;
  settings: [string, string][];
}

/** A GitHub token goes to its own host and to no other. */
export async function tokenFor(url: string, options: RunOptions): Promise<string | undefined> {
  const { env } = options;
  const host = URL.parse(url)?.host;
  if (!url.startsWith("http") || !host || (host !== GITHUB && host !== env.GH_HOST)) return undefined;
  const enterprise = host === GITHUB ? undefined : env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN;
  const token = enterprise || env.GH_TOKEN || env.GITHUB_TOKEN;
  if (token) return token;
  // Without gh, or logged out of it, git's own helpers are next.
  return (await orElseLater(run("gh", ["auth", "token", "--hostname", host], options)))?.trim() || undefined;
}

/** Git always lets curl read `~/.netrc`, so it gets another home, and the settings that reach a remote from this one. */
async function withoutNetrc(options: RunOptions): Promise<Access> {
  const listed = (await git(["config", "--list", "-z"], options)).split("\0").map((entry) => entry.split(/\n(.*)/s));
  const settings = listed.flatMap(([key = "", value = "true"]): [string, string][] =>
    /^(?:url|http|protocol|safe)\.|^core\.sshcommand$/.test(key)
      ? [[key, value.replace(/^~\//, `${options.env.HOME}/`)]]
      : []
  );
  return { env: { ...options.env, HOME: "/var/empty" }, settings };
}

export async function accessTo(url: string, auth: boolean, options: RunOptions): Promise<Access> {
  // The user's insteadOf decides where the request really goes.
  const target = url.startsWith("http") ? (await git(["ls-remote", "--get-url", "--", url], options)).trim() : url;
  const isHttp = /^https?:/.test(target);
  if (auth) {
    const token = isHttp && await tokenFor(url, options);
    if (!token) return { env: options.env, settings: [] };
    const header = `Authorization: Basic ${btoa(`x-access-token:${token}`)}`;
    // The header hides a helper's password, which git would then erase as wrong if the token is.
    return {
      env: options.env,
      settings: [[`http.${new URL(target).origin}/.extraHeader`, header], ["credential.helper", ""]],
    };
  }
  const { env, settings } = isHttp && statusOf(`${options.env.HOME}/.netrc`)
    ? await withoutNetrc(options)
    : { env: options.env, settings: [] };
  const emptied = [
    "credential.helper",
    "core.askPass",
    ...isHttp ? [`http.${target}.extraHeader`, `http.${target}.cookieFile`] : [],
  ];
  return {
    env: { ...env, GIT_ASKPASS: undefined, SSH_ASKPASS: undefined },
    settings: [...settings, ...emptied.map((key): [string, string] => [key, ""])],
  };
}
