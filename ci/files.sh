# Prints the project's files whose names match any of the patterns given, each ended by a NUL.
project_files() {
  local pattern
  for pattern in "$@"; do
    find . \( -path ./build -o -path ./.git \) -prune -o -type f -name "$pattern" -print0
  done
}
