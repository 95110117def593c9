# What ci/test-package and ci/test-clone share. Source it from the checkout's root.

checkout=$PWD
work=$(mktemp -d)
aside=$checkout/build.aside
sources=("$checkout")

restore_build() {
  if [ -n "${hidden:-}" ]; then mv --no-target-directory "$aside" "$checkout/build"; fi
  hidden=
}
trap 'restore_build; rm -rf "$work"' EXIT

# Uses the opsmith of the prefix given as a new user would, while the checkout has no build/.
try_installed() {
  mv --no-target-directory "$checkout/build" "$aside"
  hidden=1
  env -i HOME="$work" PATH="$1/bin:/usr/bin:/bin" bash -euxo pipefail -c '
    opsmith init "$HOME/my workspace"
    cd "$HOME/my workspace"
    cp -R "$1" models/
    make new-op NAME=gelu MODEL=demo NODES=div_1..half_1
    make -C ops/gelu validate | tail -n 1
    make release MODEL=demo ARCHIVE=1
    make verify RELEASE=build/release/demo.tar.gz
  ' bash "$checkout/models/demo"
  restore_build
}

# Fails if a file under the paths given names the sources or the build of a checkout in `sources`.
require_no_trace_of_checkout() {
  local folder
  for folder in "${sources[@]/%//common}" "${sources[@]/%//build}"; do
    if grep --recursive --files-with-matches --fixed-strings "$folder" "$@"; then
      echo "error: the files above name $folder" >&2
      return 1
    fi
  done
}
