// Rule table: commands that install dependencies.
import type { Call } from "./calls.ts";
import { lookUp, readOptions } from "./options.ts";

interface Manager {
  /** Its subcommands that install, separated by commas. */
  verbs: string;
  /** Its flags that take a value. */
  valued?: string;
  /** Its own flags for a rehearsal. */
  idle?: string;
  /** Whether it installs when given no subcommand. */
  bare?: true;
}

const IDLE = "--help -h --dry-run";
const APT = {
  verbs: "install,reinstall,upgrade,full-upgrade,dist-upgrade,build-dep",
  valued: "-o -t -c",
  idle: "-s --simulate",
};
const CONDA = { verbs: "install,create,update,env create,env update", valued: "-n -p -r --name --prefix" };
const DNF = { verbs: "install,reinstall,update,upgrade" };
const MANAGERS: Readonly<Record<string, Manager>> = {
  npm: {
    verbs: "install,i,in,add,ci,clean-install,install-test,it,install-ci-test,cit,update,up,upgrade,audit fix",
    valued: "-C -w --prefix --workspace --registry --cache --loglevel --userconfig",
  },
  pnpm: { verbs: "install,i,add,update,up,upgrade", valued: "-C -F --dir --filter --registry --reporter" },
  yarn: { verbs: "install,add,up,upgrade,global add,workspaces focus", valued: "--cwd --registry", bare: true },
  bun: { verbs: "install,i,add,a,ci,update", valued: "--cwd --filter" },
  deno: { verbs: "install,i,add,update" },
  pip: { verbs: "install", valued: "--python --proxy --cache-dir --log --timeout --retries --cert" },
  pipx: { verbs: "install,inject,upgrade" },
  pipenv: { verbs: "install,sync,update" },
  uv: { verbs: "add,sync,pip install,pip sync,tool install,tool upgrade", valued: "--directory --project" },
  poetry: { verbs: "add,install,sync,update", valued: "-C -P --directory --project" },
  pdm: { verbs: "add,install,sync,update" },
  conda: CONDA,
  mamba: CONDA,
  micromamba: CONDA,
  cargo: { verbs: "add,install,binstall,update", valued: "-C -Z --config --color", idle: "--list" },
  go: { verbs: "get,install,mod download,mod tidy,mod vendor", valued: "-C" },
  gem: { verbs: "install,update" },
  bundle: { verbs: "install,add,update", bare: true },
  composer: { verbs: "install,require,update,global require", valued: "-d --working-dir" },
  dotnet: { verbs: "add package,package add,restore,tool install" },
  mix: { verbs: "deps.get,deps.update" },
  pod: { verbs: "install,update" },
  dart: { verbs: "pub add,pub get,pub upgrade" },
  flutter: { verbs: "pub add,pub get,pub upgrade" },
  brew: { verbs: "install,reinstall,upgrade,bundle install,bundle upgrade", valued: "--file" },
  port: { verbs: "install,upgrade" },
  apt: APT,
  "apt-get": APT,
  dnf: DNF,
  yum: DNF,
  zypper: { verbs: "install,in,update,up" },
  apk: { verbs: "add,upgrade", idle: "-s --simulate" },
  snap: { verbs: "install" },
  flatpak: { verbs: "install" },
};

/** Managers that take a flag in place of a subcommand: the flags that install, and those that make it a query. */
const BY_FLAG: Readonly<Record<string, readonly [string, string]>> = {
  pacman: ["-S -U --sync --upgrade", "-s -i -l -g -p -c --search --info --list --print"],
  dpkg: ["-i --install", "--simulate --no-act"],
};

/** The subcommand, spelled out, and without the toolchain, workspace or project that stands before it. */
function subcommandOf(name: string, operands: readonly string[]): readonly string[] {
  if (name === "cargo" && operands[0]?.startsWith("+")) return operands.slice(1);
  if (name === "brew" && operands.join(" ") === "bundle") return ["bundle", "install"];
  if (name === "yarn" && operands[0] === "workspace") return operands.slice(2);
  return name === "dotnet" && operands[2] === "package" ? operands.toSpliced(1, 1) : operands;
}

/** The name of the rule by which a call installs dependencies. */
export function installation({ program, args }: Call): string | undefined {
  // As in `pip3.12` and `pnpm@9`.
  const name = program.replace(/^(pip)[\d.]+$|^(\w+)@.*/, "$1$2");
  const byFlag = lookUp(BY_FLAG, name);
  if (byFlag) {
    const { has } = readOptions(args);
    return has(byFlag[0]) && !has(`${IDLE} ${byFlag[1]}`) ? name : undefined;
  }
  const manager = lookUp(MANAGERS, name);
  if (!manager) return undefined;
  const { has, operands } = readOptions(args, manager.valued);
  if (has(`${IDLE} ${manager.idle ?? ""}`)) return undefined;
  if (operands.length === 0) return manager.bare && !has("-v --version") ? name : undefined;
  const words = subcommandOf(name, operands);
  const verb = manager.verbs.split(",").find((verb) => verb.split(" ").every((word, at) => word === words[at]));
  return verb && `${name} ${verb}`;
}
