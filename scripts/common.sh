# Sourced by the other scripts: goes to the checkout, and finds what scripts/setup put in the user's cache.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
tools="${XDG_CACHE_HOME:-$HOME/.cache}/mlir-loupe"
PATH="$tools/node/bin:$PATH"

# Keeps the preset of a build tree that is there already.
build() {
  [ -f build/build.ninja ] || cmake --preset default
  # Again each time, as what is installed decides which tests can run.
  cmake -B build > /dev/null
  cmake --build build --parallel "$(nproc)" "$@"
}
