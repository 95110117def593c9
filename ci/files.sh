# Prints the project's files whose names match any of the patterns given, each ended by a NUL.
# Those of tests/formats are frozen, so no formatter may touch them.
project_files() {
  local pattern
  for pattern in "$@"; do
    find . \( -path ./build -o -path ./.git -o -path ./tests/formats \) -prune -o -type f -name "$pattern" -print0
  done
}
