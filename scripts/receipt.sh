# For the scripts that replace a folder: a receipt in it lists what they wrote, and nothing else is removed.
# Each function takes the folder, and then the parts of it that the script replaces.

receipt=.opsmith-receipt

list_files() (
  cd "$1"
  for part in "${@:2}"; do
    [ ! -e "$part" ] || find "$part" -name __pycache__ -prune -o -type l -printf 'link - %p -> %l\n' \
      -o -type f ! -name $receipt -exec cksum {} +
  done | LC_ALL=C sort
)

write_receipt() {
  list_files "$@" >"$1/$receipt"
}

# Exits unless all that is there is as it was written, or `force` is set.
require_replaceable() {
  [ -z "${force:-}" ] && [ -d "$1" ] || return 0
  local written=$1/$receipt foreign
  [ -f "$written" ] || written=/dev/null
  foreign=$(list_files "$@" | LC_ALL=C comm -23 - "$written" | cut -d ' ' -f 3-)
  [ -n "$foreign" ] || return 0
  {
    echo "error: this would remove files of $1 that opsmith cannot show to be its own, unchanged:"
    sed -n '1,20s/^/    /p; 21s/.*/    and more/p' <<<"$foreign"
    echo "  fix: move what you want to keep; FORCE=1 deletes what is left"
  } >&2
  exit 2
}
