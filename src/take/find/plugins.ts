// Finds the plugins and extensions of a set-up. Those that the user wrote are carried, and the rest are named.
import { AgentView } from "../../agents/loading/view.ts";
import { enabledPlugins, marketplacesOf, OWN_MARKET } from "../../agents/plugins.ts";
import { workTreeOf } from "../../base/git_folder.ts";
import { absolutePath, isWithin, shellQuote } from "../../base/paths.ts";
import { firstFew } from "../../base/words.ts";
import { SKILL_FILE } from "../../sources/skill.ts";
import { doubtsAboutSkillFile } from "../doubts.ts";
import type { Home } from "../homes.ts";
import type { Offer } from "../offer.ts";
import type { Survey } from "../survey.ts";
import { fileOffer, isFree } from "./files.ts";

/** A plugin's files are judged as a skill's are. One outside the agent's folder goes as a folder of dotfiles. */
function folderOffers(survey: Survey, { profile }: Home, folder: string): Offer[] {
  const offers = survey.walk(folder, (path) => isFree(survey, path)).flatMap((path) =>
    fileOffer(survey, path, profile, survey.homeOf(folder) ? undefined : folder)
  );
  survey.accountFor(folder);
  return offers.map((offer) => {
    const bytes = survey.disk.bytes(offer.path) ?? new Uint8Array();
    const isManifest = /(?:plugin|marketplace|extension|hooks|mcp)\.json$/.test(offer.path);
    return isManifest
      ? offer
      : { ...offer, doubts: doubtsAboutSkillFile(survey, folder, offer.path.slice(folder.length + 1), bytes) };
  });
}

function ownPluginOffers(survey: Survey, home: Home): Offer[] {
  const { disk } = survey;
  return (home.agent.quirks?.ownPlugins ?? []).flatMap(({ folder, manifest, record }) => {
    const all = disk.list(`${home.folder}/${folder}`).map((name) => `${home.folder}/${folder}/${name}`).filter((path) =>
      disk.typeOf(`${path}/${manifest}`) && !disk.lists(path, SKILL_FILE) && !survey.isAccountedFor(path)
    );
    const isInstalled = (path: string): boolean => [record ?? ".git", ".git"].some((name) => disk.lists(path, name));
    for (const path of all.filter(isInstalled)) {
      survey.skip(
        path,
        "it was installed from elsewhere. `kitbag add ITS-REPOSITORY --whole --save` gives it to every machine.",
      );
    }
    return all.filter((path) => !isInstalled(path)).flatMap((path) => folderOffers(survey, home, path));
  });
}

/** The settings that name a marketplace travel, so one that is a folder of the home must travel with them. */
function marketplaceOffers(survey: Survey, home: Home, view: AgentView): Offer[] {
  const { disk, context: { home: userHome } } = survey;
  const inUse = new Set(enabledPlugins(view).map(({ market }) => market));
  const declared = Object.keys(survey.profileOf(home)?.files ?? {}).map((each) => absolutePath(each, userHome, "/"));
  return [...marketplacesOf(view)].flatMap(([name, { from }]) => {
    const isOwn = name !== OWN_MARKET && inUse.has(name) && from.startsWith("/") && disk.typeOf(from) === "folder";
    if (!isOwn || survey.isAccountedFor(from) || declared.some((each) => isWithin(each, from))) return [];
    const repository = workTreeOf(disk, from)?.root;
    const isKeptElsewhere = !isWithin(userHome, from) || isWithin(from, home.folder) ||
      (repository !== undefined && !isWithin(repository, disk.real(userHome)));
    if (!isKeptElsewhere) return folderOffers(survey, home, from);
    return survey.skip(
      from,
      `the marketplace ${name} is a folder that other machines lack. Add its repository with --whole.`,
    );
  });
}

/** Says how the plugins that an agent fetches by itself can be the same on every machine. */
function offerToPin(survey: Survey, view: AgentView): void {
  const marketplaces = marketplacesOf(view);
  const fetched = enabledPlugins(view).filter(({ market }) =>
    market !== OWN_MARKET && !marketplaces.get(market)?.from.startsWith("/")
  );
  const [first] = fetched;
  if (!first) return;
  const names = firstFew(fetched.map(({ id, commit }) => commit ? `${id} (${commit.slice(0, 7)})` : id), 6);
  survey.warn(
    first.path,
    `only the names of these plugins travel, so another machine lacks them or gets other code: ${names}. ` +
      `\`kitbag add ${shellQuote(first.id)} --whole --save\` pins one at its commit for every machine. ` +
      "Its folder below plugins/data then starts anew.",
  );
}

export function pluginOffers(survey: Survey): Offer[] {
  return survey.homes.flatMap((home) =>
    survey.orSkip(`${home.folder}/plugins`, () => {
      const view = new AgentView(home, survey.context);
      if (!home.agent.plugins?.switch) return ownPluginOffers(survey, home);
      offerToPin(survey, view);
      return [...ownPluginOffers(survey, home), ...marketplaceOffers(survey, home, view)];
    })
  );
}
