#!/usr/bin/env bash
# Installs the built tree under PREFIX: an environment of its own in libexec/opsmith, and links to it.
set -euo pipefail
scripts=$(dirname "$0")
build=$(realpath "$scripts/../build")
source "$scripts/receipt.sh"

prefix=${1:?usage: install.sh PREFIX [--force]}
force=${2:-}
# Not every shell expands the tilde of PREFIX=~/folder.
if [[ $prefix == '~/'* ]]; then prefix=~/${prefix#*/}; fi
prefix=$(realpath --canonicalize-missing "$prefix")
home=$prefix/libexec/opsmith
links=(bin/opsmith share/bash-completion/completions/opsmith share/zsh/site-functions/_opsmith)

if [[ $build/ == "$(realpath --canonicalize-missing "$home")"/* ]]; then
  echo "error: the installation would replace $home, which holds this checkout." >&2
  echo "  fix: choose another PREFIX" >&2
  exit 2
fi
for link in "${links[@]}"; do
  path=$prefix/$link
  [ -z "$force" ] && { [ -e "$path" ] || [ -L "$path" ]; } || continue
  [ "$(realpath --canonicalize-missing "$path")" != "$(realpath --canonicalize-missing "$home/$link")" ] || continue
  echo "error: $path is there already, and \`make install\` did not make it." >&2
  echo "  fix: remove that opsmith first, or choose another PREFIX; FORCE=1 replaces it" >&2
  exit 2
done
require_replaceable "$home" .

# An earlier installation waits aside, and comes back unless this one completes.
mkdir -p "$prefix/libexec"
work=$(mktemp -d "$prefix/libexec/.opsmith-XXXXXX")
finish() {
  if [ -z "${installed:-}" ]; then
    rm -rf "$home"
    [ ! -e "$work/earlier" ] || mv "$work/earlier" "$home"
  fi
  rm -rf "$work"
}
[ ! -e "$home" ] || mv "$home" "$work/earlier"
trap finish EXIT

{
  printf 'channels: [conda-forge, nodefaults]\ndependencies:\n'
  "$scripts/runtime-packages.sh" | sed 's/^/  - /'
} >"$work/runtime.yml"
OPSMITH_TOOLS=$build/tools "$scripts/setup.sh" "$home" "$work/runtime.yml"
cmake --install "$build/cmake" --prefix "$home" >/dev/null

# Of the programs that opsmith starts, only this script names its environment's folder.
mv "$home/bin/hf" "$home/bin/hf.py"
printf '#!/bin/sh\nexec "${0%%/*}/python" -I "$0.py" "$@"\n' >"$home/bin/hf"
chmod +x "$home/bin/hf"
write_receipt "$home" .

for link in "${links[@]}"; do
  mkdir -p "$(dirname "$prefix/$link")"
  ln --symbolic --force --relative --no-target-directory "$home/$link" "$prefix/$link"
done
installed=1
echo "Installed $("$prefix/bin/opsmith" --version) as $prefix/bin/opsmith"
