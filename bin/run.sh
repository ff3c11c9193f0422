# Replaces the shell with the entry file for "$@". Source it with $deno (the binary) and $root (the package) set.

# No flag stops Deno's update check. The value tells this setting from the user's own, so that an entry can keep it from
# the programs it starts.
export DENO_NO_UPDATE_CHECK="${DENO_NO_UPDATE_CHECK-kitbag}"

# What runs beside an agent skips the CLI. A bare entry imports no package, so it skips the config, the lock, and
# the code cache, which takes longer to open than so little code takes to compile.
kitbag_entry= kitbag_words=0 kitbag_bare=
case "${1-}" in
  launch) kitbag_entry=launch kitbag_words=1 ;;
  statusline) kitbag_entry=statusline kitbag_words=1 kitbag_bare=1 ;;
  mcp-serve) kitbag_entry=mcp_serve kitbag_words=1 ;;
  __fetch) kitbag_entry=fetch kitbag_words=1 ;;
  hook)
    case "${2-}" in
      guard | nudge) kitbag_entry=$2 kitbag_words=2 kitbag_bare=1 ;;
      session-start) kitbag_entry=session_start kitbag_words=2 ;;
    esac
    ;;
esac

# All help comes from the CLI's table of verbs.
for kitbag_word in "$@"; do
  case $kitbag_word in
    --) break ;;
    -h | --help) kitbag_entry= ;;
  esac
done

if [ -n "$kitbag_entry" ]; then
  # Deno does not start in a deleted folder, as a session's work tree may be by now.
  [ "$kitbag_entry" = launch ] || [ -d "$PWD" ] || cd /
  shift "$kitbag_words"
  kitbag_file=src/runtime/$kitbag_entry/main.ts
else
  kitbag_entry=cli kitbag_file=src/cli/main.ts kitbag_bare=
  # A daily verb has a bundle of its own, as tools/build.ts lists them.
  case "${1-}" in
    add | import | install | push | status) kitbag_entry=$1 ;;
    sync) kitbag_entry=sync kitbag_file=src/cli/sync.ts ;;
  esac
fi

kitbag_heap= kitbag_eager=
case $kitbag_entry in
  guard | nudge | statusline) ;;
  # With this much room, a launch is over before V8 collects anything.
  launch) kitbag_heap=--v8-flags=--min-semi-space-size=8 ;;
  # The rest may run the engine. By default V8 lets its young generation grow to a quarter of a large install's memory,
  # and is no faster for it.
  *) kitbag_heap=--v8-flags=--min-semi-space-size=4,--max-semi-space-size=4 kitbag_eager=,--no-lazy ;;
esac

# The package has a bundle, which holds its libraries. A checkout runs its sources, whatever npm once built there.
kitbag_alone=$kitbag_bare
if [ -d "$root/dist" ] && [ ! -d "$root/tools" ]; then
  kitbag_file=dist/$kitbag_entry/main.js kitbag_alone=1
  # Deno caches only what V8 has compiled up front, and compiling the rest is a sixth of a run.
  kitbag_heap=$kitbag_heap$kitbag_eager
fi
set -- ${kitbag_heap:+"$kitbag_heap"} ${kitbag_bare:+"--no-code-cache"} "$root/$kitbag_file" "$@"
[ -n "$kitbag_alone" ] && exec "$deno" run -q -A --no-config --no-lock --no-npm --unstable-lazy-dynamic-imports "$@"

# --config hides the working folder's deno.json and package.json. With the lock, the first run fetches the packages of
# every verb, and --frozen keeps Deno from writing to it.
exec "$deno" run -q -A --config "$root/deno.json" --frozen "$@"
