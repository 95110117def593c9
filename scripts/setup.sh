#!/usr/bin/env bash
# Creates the environment of environment.yml, or of SPEC, in FOLDER, with the first of micromamba, mamba
# and conda on PATH. With none of them it fetches micromamba from MICROMAMBA_URL.
set -euo pipefail

prefix=${1:?usage: setup.sh FOLDER [SPEC]}
spec=${2:-$(dirname "$0")/environment.yml}
tools=${OPSMITH_TOOLS:-$(dirname "$prefix")/tools}
: "${MICROMAMBA_URL:=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-linux-64}"

fetch_micromamba() {
  echo "No micromamba, mamba or conda on PATH: fetching $MICROMAMBA_URL" >&2
  mkdir -p "$tools"
  if ! curl --fail --silent --show-error --location --output "$tools/micromamba.part" "$MICROMAMBA_URL"; then
    echo "error: could not fetch micromamba." >&2
    echo "  fix: put micromamba, mamba or conda on PATH, or set MICROMAMBA_URL to a copy of micromamba" >&2
    exit 2
  fi
  chmod +x "$tools/micromamba.part"
  mv "$tools/micromamba.part" "$tools/micromamba"
}

if ! manager=$(command -v micromamba || command -v mamba || command -v conda); then
  [ -x "$tools/micromamba" ] || fetch_micromamba
  manager=$tools/micromamba
  export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$tools/mamba}
fi

echo "Creating $prefix with $(basename "$manager") (the first time, up to 600 MB to download)" >&2
# Start clean: an interrupted run leaves a folder that the managers refuse to reuse.
rm -rf "$prefix"
"$manager" env create --yes --quiet --prefix "$prefix" --file "$spec"
