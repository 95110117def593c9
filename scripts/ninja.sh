#!/usr/bin/env bash
# Runs Ninja with its progress on standard error, and says nothing when there is nothing to build.
set -euo pipefail
cd "$(dirname "$0")/../build/cmake"
NINJA_STATUS='Building [%f/%t] ' ninja "$@" |
  sed --unbuffered -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d' >&2
