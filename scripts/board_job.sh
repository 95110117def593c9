#!/usr/bin/env bash
# The board's side of a job. opsmith sends this text as the command of an ssh session.
#
#   hello BASE                 makes the user's private folder below BASE
#   missing BASE               reads hashes, one a line, and prints those that the store lacks
#   run BASE SECONDS COMMAND   reads a tar of new/<hash> and `files` (hash and name, each ended by a NUL),
#                              runs COMMAND among those files under the board's lock, and prints a tar of out/
#
# Exit status: 73 if the board cannot take a job, 75 if it stayed locked.
set -euo pipefail
action=$1 base=$2

refuse() {
  echo "$1" >&2
  exit 73
}

for tool in tar flock timeout; do
  command -v "$tool" >/dev/null || refuse "the board has no $tool"
done
{ mkdir -p -- "$base" && cd -- "$base"; } || refuse "cannot use the folder $base"
private=$PWD/opsmith-$USER
mkdir -p -m 700 "$private" || refuse "cannot make $private"
[[ -O $private && ! -L $private ]] || refuse "$private belongs to someone else"
chmod 700 "$private"
store=$private/store
mkdir -p "$store"

list_missing() {
  while read -r hash; do
    if [[ -f $store/$hash ]]; then touch "$store/$hash"; else echo "$hash"; fi
  done
  # A board's temporary folder is memory, so what no job has wanted for a day goes.
  find "$private" -mindepth 2 -maxdepth 2 -mtime +0 -exec rm -rf {} + || true
}

clean_up() {
  trap '' HUP TERM
  for group in $(jobs -p); do kill -KILL -- "-$group" 2>/dev/null || true; done
  wait 2>/dev/null
  rm -rf "$work"
}

# Nothing tells a command without a terminal that its connection is gone, but a write that fails.
watch_connection() {
  while sleep 1 2>&- && echo >&2; do :; done
  kill -TERM $$
}

unpack() {
  tar -xmf - -C "$work"
  find "$work/new" -type f -exec sh -c 'mv -f "$@" "$0"' "$store" {} +
  while IFS= read -r -d '' hash && IFS= read -r -d '' name; do
    mkdir -p "$work/job/$(dirname "./$name")"
    cp "$store/$hash" "$work/job/$name"
  done <"$work/files"
}

# One lock for all users, whatever their BASE. It is a folder, which anyone can open and none need write.
take_lock() {
  local lock=${OPSMITH_BOARD_LOCK:-/tmp/opsmith-board.lock}
  mkdir -p -m 755 "$lock" || refuse "cannot make $lock"
  exec 9<"$lock"
  timeout "$1" flock 9 &
  wait $! || exit 75
}

run_job() {
  local seconds=$1 command=$2 status=0
  mkdir -p "$private/jobs"
  work=$(mktemp -d "$private/jobs/XXXXXX")
  trap clean_up EXIT
  trap 'exit 1' HUP TERM
  # On a lost connection, the shell's own report of an ended job would raise it, and cut the clean-up short.
  trap '' PIPE
  # Each background job gets a process group, so that its children can be stopped with it.
  set -m
  watch_connection </dev/null >/dev/null &
  unpack
  take_lock "$seconds"
  cd "$work/job"
  mkdir out
  SECONDS=0
  (trap - PIPE && exec timeout -s KILL "$seconds" bash -c "$command") </dev/null >out/log 2>&1 9<&- &
  wait $! 2>/dev/null || status=$?
  exec 9<&-
  if ((status == 137 && SECONDS + 1 >= seconds)); then touch out/timed-out; fi
  echo "opsmith-reply"
  tar -cf - -C out .
}

case $action in
  hello) printf 'opsmith-reply\n%s\n' "$(uname -snm)" ;;
  missing) echo "opsmith-reply" && list_missing ;;
  run) run_job "$3" "$4" ;;
esac
