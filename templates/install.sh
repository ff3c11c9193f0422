#!/bin/sh
# Installs this kit with no terminal. Dev containers and Codespaces run it from a dotfiles repository.
set -eu
kit=$(CDPATH= cd -- "$(dirname -- "$0")"/@KIT@ && pwd)

PATH=$PATH:$HOME/.local/bin
if ! command -v kitbag >/dev/null; then
  # Anything that npm installs: a git URL, or the address or path of a tarball.
  package=@PACKAGE@
  package=${KITBAG_PACKAGE:-$package}
  npm install --global --prefix "$HOME/.local" --allow-git=all "${package:?set KITBAG_PACKAGE to where kitbag is}"
fi

# A rebuilt container often keeps only Claude's folder. With kitbag's records in it, what the kit has dropped still goes.
claude=${CLAUDE_CONFIG_DIR:-$HOME/.claude}
force= rebuilt=
if [ -z "${KITBAG_HOME-}" ] && [ ! -e "$HOME/.agents/kitbag" ]; then
  mkdir -p "$HOME/.agents" "$claude"
  if [ -d "$claude/kitbag-records" ]; then
    rebuilt=1
  else
    mkdir -m 700 "$claude/kitbag-records"
    # What the image brought gives way to the kit, with a backup.
    force=--force
  fi
  ln -sfn "$claude/kitbag-records" "$HOME/.agents/kitbag"
fi

# The session hook may pull this clone.
git -C "$kit" config kitbag.cloned true 2>/dev/null || true
if [ -n "$rebuilt" ]; then
  # Edits in Claude's folder are yours, and stay. All else is the image's again.
  set --
  for path in "$HOME"/.[!.]*; do
    case $claude/ in "$path"/*) ;; *) set -- "$@" --only "$path" ;; esac
  done
  # It fails if the kit lay elsewhere before, which init mends.
  kitbag sync --force "$@" || true
fi
exec kitbag init --kit "$kit" --apply $force
