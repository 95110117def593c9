#!/usr/bin/env bash
# Installs the built tree under PREFIX: an environment of its own in libexec/opsmith, and links to it.
set -euo pipefail
scripts=$(dirname "$0")
build=$(realpath "$scripts/../build")

prefix=${1:?usage: install.sh PREFIX}
# Not every shell expands the tilde of PREFIX=~/folder.
if [[ $prefix == '~/'* ]]; then prefix=~/${prefix#*/}; fi
prefix=$(realpath --canonicalize-missing "$prefix")
home=$prefix/libexec/opsmith
links=(bin/opsmith share/bash-completion/completions/opsmith share/zsh/site-functions/_opsmith)

for link in "${links[@]}"; do
  if [ -e "$prefix/$link" ] && [ ! -L "$prefix/$link" ]; then
    echo "error: $prefix/$link is there already, and \`make install\` did not make it." >&2
    echo "  fix: remove that opsmith first, or choose another PREFIX" >&2
    exit 2
  fi
  mkdir -p "$(dirname "$prefix/$link")"
done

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

for link in "${links[@]}"; do
  ln --symbolic --force --relative --no-target-directory "$home/$link" "$prefix/$link"
done
installed=1
echo "Installed $("$prefix/bin/opsmith" --version) as $prefix/bin/opsmith"
