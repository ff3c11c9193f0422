import type { ScopeContext } from "../src/agents/loading/places.ts";
import { isObject, type Json } from "../src/base/json.ts";
import type { Notice } from "../src/base/notice.ts";
import type { Artifact, EntryArtifact } from "../src/core/artifact.ts";
import type { Change } from "../src/core/change.ts";
import { parseEnv } from "../src/formats/env.ts";
import { DEFAULT_PROFILE } from "../src/kit/kit.ts";
import type { Profile } from "../src/kit/profile.ts";
import type { InstallContext } from "./installer.ts";

/** Claude saves these by itself, on `/model` and `/effort`. */
const SELF_SAVED = ["model", "modelSettings", "effortLevel"];

type Leaf = Pick<EntryArtifact, "key" | "item" | "value">;

/** Each scalar and each list item is an entry of its own, so that the user's can stand beside ours. */
export function leavesOf(value: Json, key: readonly string[] = []): Leaf[] {
  if (Array.isArray(value)) return value.map((item) => ({ key, item: { equals: item }, value: item }));
  if (!isObject(value)) return value === null ? [] : [{ key, value }];
  return Object.entries(value).flatMap(([name, member]) => leavesOf(member, [...key, name]));
}

export function claudeSettingsPath(folder: string, { root }: ScopeContext): string {
  return root === undefined ? `${folder}/settings.json` : `${root}/.claude/settings.json`;
}

/** The credential in provider.env is the user's, so it stays when the server beside it changes or goes. */
export function strandedCredentials({ disk }: InstallContext, changes: readonly Change[]): Notice[] {
  return changes.filter(({ label, diff }) => label === "provider ANTHROPIC_BASE_URL" && diff?.before !== diff?.after)
    .flatMap(({ path, action }) => {
      const variables = parseEnv(disk.text(path) ?? "");
      const name = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"].find((each) => variables.get(each));
      const party = action === "remove" ? "Anthropic" : "the new base URL";
      const message = `a launch now sends its ${name} to ${party}. If it is for another server, delete it first.`;
      return name ? [{ level: "warning", path, message }] : [];
    });
}

/** What Claude gets beyond any other agent: settings, and at user scope the profile's own files. */
export function claudeArtifacts(profile: Profile, folder: string, owner: string, context: InstallContext): Artifact[] {
  const { name, claude, wezterm, path: origin } = profile;
  const common = { owners: [owner], origin, grants: true } as const;
  const settings = leavesOf(claude?.settings ?? {}).map((leaf): Artifact => ({
    kind: "entry",
    format: "json",
    path: claudeSettingsPath(folder, context),
    ifAbsent: SELF_SAVED.includes(leaf.key[0] ?? "") || undefined,
    label: `setting ${leaf.key.join(".")}`,
    ...leaf,
    ...common,
  }));
  if (context.root !== undefined) return settings;
  const provider = Object.entries(claude?.provider ?? {}).map(([key, value]): Artifact => (
    {
      kind: "entry",
      format: "env",
      path: `${folder}/provider.env`,
      mode: 0o600,
      key: [key],
      value,
      label: `provider ${key}`,
      ...common,
    }
  ));
  const oneLine = (file: string, line: string, label: string): Artifact => (
    { kind: "file", path: `${folder}/${file}`, content: `${line}\n`, label, ...common }
  );
  return [
    ...settings,
    ...provider,
    ...wezterm?.theme ? [oneLine("wezterm-theme", wezterm.theme, "WezTerm theme")] : [],
    // Makes the folder of a profile that has nothing else in it.
    ...name === DEFAULT_PROFILE ? [] : [oneLine(".kitbag-profile", name, `profile ${name}`)],
  ];
}
