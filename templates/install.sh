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
force=
if [ -z "${KITBAG_HOME-}" ] && [ ! -e "$HOME/.agents/kitbag" ]; then
  records=${CLAUDE_CONFIG_DIR:-$HOME/.claude}/kitbag-records
  mkdir -p "$HOME/.agents" "${records%/*}"
  [ -d "$records" ] || mkdir -m 700 "$records"
  ln -sfn "$records" "$HOME/.agents/kitbag"
  # What the image brought gives way to the kit, with a backup.
  force=--force
fi

# The session hook may pull this clone.
git -C "$kit" config kitbag.cloned true 2>/dev/null || true
exec kitbag init --kit "$kit" --apply $force
