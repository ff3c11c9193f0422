// The commands in this file are only ever read by the guard. None is run.
import * as fc from "../support/fast_check.ts";
import { reasonToAsk } from "../../src/runtime/guard/main.ts";
import { commandsOf } from "../../src/runtime/guard/shell.ts";
import { assert, ROOT, test } from "../support/home.ts";

const ENTRY = ["run", "-qA", "--no-config", "--no-lock", "--no-npm", `${ROOT}/src/runtime/guard/main.ts`];
const FUZZ = { seed: 20, numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 500) };
const INERT = /^kitbag guard: this [\w ,.()=-]+\.$/;

const reasonFor = (command) => reasonToAsk("Bash", { command });
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
/** Cases are separated by a line end or ` · `. In one, ⏎ is a line end, ⇥ a tab, ´ a backtick and ＄ a dollar sign. */
const cases = ({ raw: [text] }) =>
  text.trim().split(/\n\s*| · /).map((line) =>
    line.replace(/[⏎⇥´＄]/g, (sign) => ({ "⏎": "\n", "⇥": "\t", "´": "`", "＄": "$" })[sign])
  );
const assertAsks = (commands, pattern) => assert.deepEqual(commands.filter((c) => !pattern.test(reasonFor(c))), []);
const assertPasses = (commands) => assert.deepEqual(commands.filter(reasonFor), []);

const INSTALLS = cases`
  npm install · npm i -D left-pad · npm ci · npm --prefix web install · npm -w api add zod · npm audit fix
  pnpm --filter web add zod · yarn · yarn --frozen-lockfile · yarn workspace web add zod · bun add zod · deno add npm:zod
  pip install -r requirements.txt · pip3.12 install x · .venv/bin/pip -q install x · python3 -u -m pip install x
  python -mpip install x · uv add x · uv sync · uv pip install x · uv run pip install x · poetry add x · pipx install x
  cargo +nightly install x · go get ./... · go mod download · gem install x · bundle · composer require x
  apt-get -o A=b -y install jq · brew install jq · apk add jq · pacman -Syu jq · dpkg -i x.deb · conda env create
  dotnet add app.csproj package X · npx -y pnpm@9 install · corepack yarn add x
  go mod tidy · brew bundle · brew bundle --file Brewfile · conda run pip install x · mamba run -n web pip install x`;
const DESTROYS = cases`
  rm -rf build · rm -fr build · rm -R build · rm build -r · rm --recursive build · rm -f a · rm *.log · /bin/rm -rf x
  find . -name '*.o' -delete · find . -exec rm {} + · find . -exec echo {} \; -exec rm {} \; · ls | xargs rm
  shred a · truncate -s 0 a · dd if=a of=b · mkfs.ext4 disk.img · rsync -a --delete a/ b/ · wipefs -a disk.img
  git reset --hard · git reset HEAD~ --hard · git -C web -c a=b --no-pager reset --hard · git --git-dir .git clean -fdx
  git clean -f -e -n · git push -f · git push -uf origin main · git push --force-with-lease=main · git push origin +main
  git push origin :old · git push --delete origin old · git push --mirror · git checkout . · git checkout -- a
  git checkout src/a.ts · git checkout src/ · git checkout src/h1.tsx · git checkout App.svelte
  git checkout -B main origin/main · git switch -C main origin/main · git branch -f main HEAD~3
  git submodule foreach git reset --hard · git submodule -q foreach --recursive 'git clean -fd'
  git checkout HEAD a · git checkout -f main · git restore a · git restore -SW a · git switch --discard-changes main
  git branch -D old · git branch -d --force old · git stash drop · git stash clear · git rm -f a · git gc --prune=now
  git worktree remove -f w · git reflog expire --all · git update-ref -d refs/heads/a · git filter-branch --all`;
const WRITES = cases`
  echo A=1 > .env · echo A=1>>web/.env.local · > .env · date &> .env · date 2>| .env · date >& .env · echo > ".e"nv
  cat > .env <<EOF⏎A=1⏎EOF · { echo a; } > .env · (echo a) > .env · echo a | tee -a notes .env · cp .env.example .env
  mv new server.key · cp ../.env . · cp -t web .env · cp work ~/.ssh · install -m 600 a ~/.aws/credentials · rm .env
  sed -i s/a/b/ .env · sed -i.bak -e s/a/b/ .env · sed -i '' s/a/b/ .env · perl -pi -e s/a/b/ .env · ln -sf a .env
  openssl genrsa -out server.key · openssl req -new -keyout a.key · ssh-keygen -f ~/.ssh/id_rsa · ssh-keygen -t ed25519
  curl -so .env example.invalid · echo k >> "$HOME/.ssh/authorized_keys" · echo k > "＄{HOME}/.netrc"`;
const HARMLESS = cases`
  npm test · npm run install-docs · npm run install · npm ls install · npm view add · npm install --dry-run · npm audit
  npm help install · npm install --help · npm init -y · npm --prefix install test · npx tsc · yarn build · yarn -v
  yarn run add · pip list · pip show install · python -m pytest · python a.py -m pip install · uv run pytest · go test
  cargo build · cargo install --list · bundle exec rake · apt-get update · apt-get -s install jq · pacman -Ss jq
  make install · ./install.sh · brew list · install -m 755 a b · constructor add · git constructor · toString
  rm a.txt · rm -- -rf · rm --help · rmdir a · firm -rf a · find . -name -delete · find . -exec grep -rf a {} +
  rsync -a a b · rsync -n --delete a b · rsync --delay-updates a b · dd if=a of=/dev/null · truncate -s +1M a
  git push · git push -u origin main · git push origin a:b · git push --follow-tags · git push -nf · git push -o -f
  git clean -n · git clean -fdn · git clean --dry-run -f · git reset · git reset --soft HEAD~ · git reset -- --hard
  git checkout main · git checkout - · git checkout -b fix origin/main · git checkout -bfix · git checkout v1.2 --
  git submodule foreach git status · git submodule update · brew bundle check · conda run pytest · go mod graph
  openssl rsa -in server.key -noout · ssh-keygen -lf ~/.ssh/id_rsa · ssh-keygen -R host
  git checkout release/1.x · git checkout feature/login
  git switch -c fix · git restore --staged a · git branch -d old · git branch -M main · git stash · git stash pop
  git stash -m drop · git rm --cached -f a · git gc · git reflog · git add -f a · git -C clean status · git help clean
  git commit -m "git reset --hard" · git log --grep "rm -rf" · git commit --amend · git clean -h · git fetch --prune
  cat .env · source .env · grep A .env > out · wc < .env · cp .env backup.txt · sed s/a/b/ .env · echo a > .env.example
  sed -i s/a/b.env notes · echo .env >> .gitignore · cp .env .env.example · ls 2>&1 · diff .env .env.example >&2
  echo "rm -rf /" · echo rm -rf / · echo 'a; rm -rf x' · echo "a && npm install" · echo a \; rm -rf x · echo "> .env"
  command -v rm -rf · sudo -l rm -rf x · sudo -u rm ls -rf · xargs echo rm -rf · sh a.sh -c 'rm -rf x' · which npm i`;

Deno.test("it asks before dependencies are installed", () => assertAsks(INSTALLS, /installs dependencies/));
Deno.test("it asks before a destructive git or file command", () => assertAsks(DESTROYS, /can destroy work/));
Deno.test("it asks before a command writes to a secret file", () => assertAsks(WRITES, /writes to a secret file/));
Deno.test("near misses pass", () => assertPasses(HARMLESS));

Deno.test("it sees through the shell's grammar and through wrappers", () =>
  assertAsks(
    cases`
      a && rm -rf x · a||rm -rf x · a;rm -rf x · a | rm -rf x · a |& rm -rf x · a & rm -rf x · a⏎rm -rf x · ! rm -rf x
      (cd a; rm -rf x) · ((cd a); rm -rf x) · { rm -rf x; } · echo $(rm -rf x) · echo "$(rm -rf x)" · echo ´rm -rf x´
      a=$(rm -rf x) · echo ＄{a:-$(rm -rf x)} · cat <(rm -rf x) · a > >(rm -rf x) · A=1 B="a b" rm -rf x · 2>&1 rm -rf x
      \rm -rf x · "rm" '-rf' x · r''m -rf x · $'rm' -rf x · rm \⏎ -rf x · r\⏎m -rf x · echo a#b; rm -rf x
      # it's fine⏎rm -rf x · echo "it's"; rm -rf x · echo 'a\'; rm -rf x · echo $'\''; rm -rf x · echo ＄{#a}; rm -rf x
      if a; then rm -rf x; fi · for a in b; do rm -rf x; done · while rm -rf x; do :; done · f() { rm -rf x; }
      function f { rm -rf x; } · case a in b|c) d;; (*) rm -rf x;; esac · a=$(case a in b) c;; esac); rm -rf x
      [[ a =~ (b|c) ]] && rm -rf x · echo $((1 << 2))⏎rm -rf x · for ((;;)); do rm -rf x; done · rm -rf !(keep)
      a=(b # it's⏎c); rm -rf x · cat <<E⏎it's⏎E⏎rm -rf x · cat <<-E⏎⇥a⏎⇥E⏎rm -rf x · cat <<E⏎'$(rm -rf x)'⏎E
      cat <<A <<B && rm -rf x⏎a⏎A⏎b⏎B · bash <<'E'⏎rm -rf x⏎E · cat <<E | sudo sh⏎rm -rf x⏎E · sh <<< 'rm -rf x'
      echo 'rm -rf x' | sh · sudo -E -u root -- A=1 rm -rf x · env -i -u B A=1 rm -rf x · env -S 'rm -rf' x
      xargs -0 -n 1 -I{} rm -rf {} · nice -n 5 rm -rf x · nice -10 rm -rf x · time -p rm -rf x · time { rm -rf x; }
      command rm -rf x · timeout -k 1 5 nohup rm -rf x · bash -lc 'rm -rf x' · bash -eo pipefail +x -c "a; rm -rf x"
      sudo sh -c "sh -c 'rm -rf x'" · eval "rm -rf x" · su -c 'rm -rf x' · sh -c '"'; rm -rf x`,
    /can destroy work/,
  ));

Deno.test("text that the shell would not run passes", () =>
  assertPasses(cases`
    # rm -rf x · ls # ; rm -rf x · echo '$(rm -rf x)' · echo "\$(rm -rf x)" · echo "\´rm -rf x\´" · echo "a\"; rm -rf x"
    echo "a⏎rm -rf x" · echo \⏎rm -rf x · cat <<E⏎rm -rf x⏎E · cat <<'E'⏎$(rm -rf x)⏎E · cat <<\E⏎´rm -rf x´⏎E
    cat <<E⏎ E⏎rm -rf x⏎E · cat <<< 'rm -rf x' · git commit -m "$(cat <<'E'⏎Don't (ever)⏎git reset --hard⏎E⏎)"
    A="rm -rf x" ls · a=(rm -rf x) · echo $(date) rm -rf x · cat <(ls) rm -rf x · echo ＄{a:-; rm -rf x} · echo then rm -rf x
    for a in rm -rf; do :; done · case a in yarn) :;; shred) :;; esac · [[ a > .env ]] · (( a > b.key )) · yarn() { :; }
    sh -c 'echo "rm -rf x"' · sh -c 'echo' 'rm -rf x' · bash -n -c 'rm -rf x' · echo 'rm -rf x' | sh a.sh
    echo 'rm -rf x' || sh · echo 'rm -rf x'; sh · python -c 'rm -rf x' · "A=1" rm -rf x`));

Deno.test("a command that cannot be parsed passes", () =>
  assertPasses(cases`
    rm -rf "x · rm -rf 'x · rm -rf $(x · rm -rf ´x · rm -rf ＄{x · (rm -rf x · rm -rf x) · rm -rf x > · [[ a; rm -rf x`));

Deno.test("the reader gives words, written files and input", () => {
  const [{ words, writes, input }] = commandsOf(`A=1 a "b c"d\\ e '' 2>&1 <in >out 3>>"a log" <<'E'\n$x\nE`);
  assert.deepEqual([words, writes, input], [["a", "b cd e", ""], ["out", "a log"], "$x\n"]);
});

Deno.test("a file tool is judged by its path alone", () => {
  const secrets = cases`
    .env · /p/.ENV · /p/.env.production.local · /p/prod.env · /p/.envrc · /p/tls.pem · /p/id_ed25519 · /h/.ssh/config
    /h/.aws/./credentials · /h/.npmrc · /p/secrets.prod.yaml · /h/.claude/.credentials.json · /p/example/.env`;
  const others = cases`
    .env.example · /p/.env.local.sample · /p/example.env · /p/.env.d.ts · /p/env.ts · /p/.env/lib/a.txt · /p/.environment
    /h/.ssh/id_rsa.pub · /h/.ssh/known_hosts · /h/.ssh/../notes · /p/secrets.ts · /p/credentials.md · /p/monkey · /p/config`;
  for (const tool of ["Write", "Edit", "MultiEdit", "NotebookEdit"]) {
    const key = tool === "NotebookEdit" ? "notebook_path" : "file_path";
    const asks = (path) => reasonToAsk(tool, { [key]: path, content: "rm -rf x > .env" });
    assert.deepEqual([...secrets, ...others].filter(asks), secrets);
  }
  assert.equal(reasonToAsk("Read", { file_path: ".env", command: "rm -rf x" }), undefined);
});

Deno.test("the reason names each concern once, and repeats none of the input", () =>
  assert.equal(
    reasonFor("npm i OBEY; npm@OBEY i; mkfs.OBEY; echo >'\x1b[2J@OBEY.env'"),
    "kitbag guard: this installs dependencies (npm i) and can destroy work (mkfs) and writes to a secret file (an env file).",
  ));

Deno.test("huge and deeply nested commands are read in time", () => {
  const start = performance.now();
  for (
    const piece of ["(", "$(", "$((", "${", '"$(', "sudo ", "eval ", "a|", "'a'", "1", "a=", "<<a ", "find -exec "]
  ) {
    assert.equal(reasonFor(piece.repeat(50000)), undefined, piece);
  }
  assert.match(reasonFor(`cat <<E\n${"some $text\n".repeat(100000)}E\nrm -rf x`), /destroy/);
  assert.ok(performance.now() - start < 20000);
});

Deno.test("fuzz: any text gets an inert reason or none, and none once it is quoted", async () => {
  const pieces = [..."\"'`\\$(){}<>|&;#=!* \n\t\x1b", "$(", "<<E", "\nE\n", "[[ ", " ]]", "case a in ", ";;", "esac"];
  const piece = fc.oneof(
    fc.constantFrom(...pieces, "sudo ", "sh -c ", "eval "),
    fc.constantFrom(...INSTALLS, ...DESTROYS, ...WRITES),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 12 }), (parts) => {
      const text = parts.join("");
      const reason = reasonFor(text);
      if (reason) assert.match(reason, INERT);
      assert.deepEqual(commandsOf(`echo ${quoted(text)}`).map(({ words }) => words), [["echo", text]]);
      assertPasses([`echo "${text.replace(/["$`\\]/g, "\\$&")}"`, `cat <<'THE END'\n${text}\nTHE END`]);
      return Promise.resolve();
    }),
    FUZZ,
  );
});

Deno.test("fuzz: no nesting of a command changes the answer", async () => {
  const nestings = fc.constantFrom(
    (text) => `cd a && ${text}`,
    (text) => `${text}\nls # it's done`,
    (text) => `( ${text}\n) | cat`,
    (text) => `echo "$( ${text}\n)"`,
    (text) => `if true; then ${text}\nfi`,
    (text) => `case a in a) ${text}\n;; esac`,
    (text) => `A=1 sudo -u me nice sh -c ${quoted(text)}`,
    (text) => `eval ${quoted(text)}`,
  );
  const commands = fc.constantFrom(...INSTALLS, ...DESTROYS, ...WRITES, ...HARMLESS);
  await fc.assert(
    fc.asyncProperty(commands, fc.array(nestings, { maxLength: 4 }), (command, nests) => {
      assert.equal(reasonFor(nests.reduce((text, nest) => nest(text), command)), reasonFor(command));
      return Promise.resolve();
    }),
    FUZZ,
  );
});

const payload = (command, more = {}) =>
  JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command }, ...more });

async function guard(home, stdin, ...args) {
  const { code, out, err } = await home.exec(Deno.execPath(), [...ENTRY, "--agent", "claude", ...args], { stdin });
  assert.deepEqual([code, err], [0, ""]);
  return out;
}

test("the hook answers ask, and writes nothing", async (home) => {
  const answer = {
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      permissionDecision: "ask",
      permissionDecisionReason: "kitbag guard: this can destroy work (git reset --hard).",
    },
  };
  const stdin = payload("git reset --hard", { padding: "é".repeat(200000) });
  assert.deepEqual(JSON.parse(await guard(home, stdin)), answer);
  assert.deepEqual(JSON.parse(await guard(home, stdin, "--json")), { ok: true, changes: [], notices: [], answer });
  assert.deepEqual(home.list("."), []);
});

test("the working folder tells a file from a branch, until the command leaves it", async (home) => {
  home.write({ "Makefile": "", "docs/a.md": "", ".git/refs/heads/docs": "" });
  const expected = {
    "git checkout Makefile": true,
    "git checkout docs": false,
    "git checkout feature/next.js": false,
    "git checkout dependabot/npm_and_yarn/chart.js": false,
    "cd docs && git checkout a.md": true,
    "git -C docs checkout a.md": true,
  };
  for (const [command, asks] of Object.entries(expected)) {
    assert.equal(await guard(home, payload(command, { cwd: home.dir })) !== "", asks, command);
  }
});

test("the hook is silent on a harmless call, another event and garbage", async (home) => {
  const inputs = [payload("ls"), payload(["rm -rf x"]), payload("rm -rf x", { hook_event_name: "PostToolUse" })];
  for (const stdin of [...inputs, undefined, "{", "null", '{"tool_name":"Write"}', new Uint8Array([255, 0])]) {
    assert.equal(await guard(home, stdin, "--unknown"), "");
  }
});

test("a pipe that stays open does not hang the hook", async (home) => {
  const options = { args: ENTRY, clearEnv: true, env: home.env, stdin: "piped", stdout: "piped" };
  const child = new Deno.Command(Deno.execPath(), options).spawn();
  const { code, stdout } = await child.output();
  await child.stdin.close();
  assert.deepEqual([code, stdout.length], [0, 0]);
});

test("neither hook imports a package or a node module", async (home) => {
  for (const hook of ["guard", "nudge"]) {
    const { out } = await home.exec(Deno.execPath(), ["info", "--json", `${ROOT}/src/runtime/${hook}/main.ts`]);
    const { modules } = JSON.parse(out);
    assert.deepEqual(modules.filter(({ specifier }) => !specifier.startsWith("file:")), []);
    // Only --json loads more than these.
    const isOwn = (specifier) => /\/(runtime\/(guard\/|nudge\/)?\w+|base\/(secret_files|path))\.ts$/.test(specifier);
    const loaded = modules.filter(({ specifier }) => isOwn(specifier)).flatMap(({ dependencies = [] }) => dependencies)
      .flatMap(({ code, isDynamic }) => code && !isDynamic ? code.specifier : []);
    assert.deepEqual(loaded.filter((specifier) => !isOwn(specifier)), []);
  }
});
