// The daily commands, on a kit that `import` made from a home of a real one's shape.
import { type Contender, race, runUntimed } from "./measure.ts";
import { afterEdit, expect, type Row, row, settled } from "./races.ts";
import { remove } from "./tools.ts";
import { write, writeRealHome } from "./workload.ts";

const SET_UP = {
  kitbag: `kitbag import --kit kit -y && kitbag install hook &&
    git -C kit remote add origin ~/remote.git && kitbag push -y`,
  chezmoi: `chezmoi init && chezmoi add .claude .codex && chezmoi git -- add -A && chezmoi git -- commit -qm all &&
    chezmoi git -- remote add origin ~/remote.git && chezmoi git -- push -qu origin HEAD`,
};
const CHEZMOI_PUSH = "chezmoi re-add && cd .local/share/chezmoi && git commit -qam update && git push -q";

async function homeOf(work: string, tool: keyof typeof SET_UP): Promise<string> {
  const home = `${work}/${tool}`;
  writeRealHome(home);
  write(`${home}/.gitconfig`, "[user]\nname = Bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n");
  await runUntimed({ home, argv: ["sh", "-c", `git init -q --bare remote.git && ${SET_UP[tool]}`] });
  return home;
}

function prints(home: string, argv: string[], expected: RegExp): Contender {
  return { home, argv, verify: (stdout) => expect(expected.test(stdout), `print ${expected}`) };
}

/** A run after one setting has changed. The remote must then have the new value. */
function pushes(home: string, argv: string[]): Contender {
  const path = `${home}/.claude/settings.json`;
  let days = 1000;
  return {
    home,
    argv,
    prepare: () => write(path, Deno.readTextFileSync(path).replace(/(?<="cleanupPeriodDays": )\d+/, `${++days}`)),
    verify() {
      const args = ["-C", `${home}/remote.git`, "grep", "-qE", `cleanupPeriodDays"?: ${days}`, "main"];
      expect(new Deno.Command("git", { args }).outputSync().success, "push the setting");
    },
  };
}

export async function dailyRows(work: string): Promise<Row[]> {
  const ours = await homeOf(work, "kitbag");
  const theirs = await homeOf(work, "chezmoi");
  write(`${work}/empty.ts`, "");
  await settled();
  const idle = await race(21, {
    status: prints(ours, ["kitbag", "status"], /in sync/),
    theirStatus: prints(theirs, ["chezmoi", "status"], /^$/),
    import: prints(ours, ["kitbag", "import"], /Nothing to do/),
    readd: prints(theirs, ["chezmoi", "re-add"], /^$/),
  });
  const push = await race(11, {
    ours: pushes(ours, ["kitbag", "push"]),
    theirs: pushes(theirs, ["sh", "-c", CHEZMOI_PUSH]),
  });
  const { hooks } = JSON.parse(Deno.readTextFileSync(`${ours}/.claude/settings.json`));
  const command = ["sh", "-c", hooks.SessionStart[0].hooks[0].command];
  const edited = afterEdit(
    { home: ours, argv: [] },
    command,
    [`${ours}/kit/rules/r0.md`],
    `${ours}/.claude/rules/r0.md`,
  );
  const start = await race(11, {
    ours: {
      ...edited,
      stdin: JSON.stringify({ session_id: "s", cwd: ours, source: "startup" }),
      prepare() {
        edited.prepare?.();
        // The hook syncs once a minute.
        remove(`${ours}/.agents/kitbag/cache/quiet-sync`);
      },
    },
    empty: { home: ours, argv: [Deno.execPath(), "run", `${work}/empty.ts`] },
  });
  return [
    row("status with nothing changed, real", idle.status, "chezmoi status", idle.theirStatus, 3),
    row("import with nothing new, real", idle.import, "chezmoi re-add", idle.readd, 1.2),
    row("push of one setting, real", push.ours, "re-add, commit, push", push.theirs, 2),
    row("session start after an edit, real", start.ours, "empty Deno script", start.empty, 8),
  ];
}
