# shellcheck shell=bash
# What the other scripts share. They leave standard output to the program that they run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
preset=${SEMSCENE_PRESET:-release}
build=$root/build/$preset
cache=${SEMSCENE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/semscene}

# shellcheck source-path=SCRIPTDIR
. "$root/scripts/toolchain.sh"

run_as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "note: this is not Debian; install what these packages hold yourself: $*" >&2
    return
  fi
  local installed package missing=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
  for package in "$@"; do
    grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  echo "Installing ${missing[*]}" >&2
  run_as_root apt-get update -qq >&2 </dev/null
  run_as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# The same for the packages in a list under scripts/.
need_listed_packages() {
  local packages
  mapfile -t packages < <(grep -v '^#' "$root/scripts/$1")
  need_packages "${packages[@]}"
}

# Unpacks a Debian package into the cache, and prints the directory of its programs. Installing it
# would start its service.
unpack_package() {
  local directory=$cache/deb-$1
  if [ ! -e "$directory/complete" ]; then
    mkdir -p "$directory"
    run_as_root apt-get update -qq >&2 </dev/null
    (cd "$directory" && apt-get download -qq "$1" && dpkg-deb --extract ./*.deb . && rm ./*.deb &&
      touch complete) >&2 || return
  fi
  echo "$directory/usr/bin"
}

# Installs a requirements file under scripts/ into an environment in the cache, and prints the
# folder of its programs.
python_tools() {
  local venv
  venv=$cache/venv-$(sha256sum <"$root/scripts/$1" | cut -c1-12)
  if [ ! -e "$venv/complete" ]; then
    need_packages python3-venv
    python3 -m venv --clear "$venv" >&2 &&
      "$venv/bin/pip" install --quiet --requirement "$root/scripts/$1" >&2 &&
      touch "$venv/complete" || return
  fi
  echo "$venv/bin"
}

# usage: configure ON|OFF   With ON, the tests and benchmarks are configured too, and stay so.
configure() {
  select_toolchain
  need_listed_packages packages.txt
  [ "$1" = OFF ] || need_listed_packages test-packages.txt
  local cache_file=$build/CMakeCache.txt flags=()
  if ! grep -sE '^CMAKE_CXX_COMPILER:' "$cache_file" | cut -d= -f2- | grep -qxF "$CXX"; then
    flags=(--fresh)
  elif [ -e "$build/build.ninja" ] &&
    { [ "$1" = OFF ] || grep -qx SEMSCENE_BUILD_TESTS:BOOL=ON "$cache_file"; }; then
    return
  fi
  cmake -S "$root" --preset "$preset" "${flags[@]}" -DSEMSCENE_BUILD_TESTS="$1" \
    --log-level=NOTICE >&2
}

# Builds the named targets, and says nothing if they are up to date.
build_targets() {
  cmake --build "$build" --parallel "$(nproc)" --target "$@" </dev/null |
    { grep --line-buffered -vE 'no work to do|Re-checking globbed' >&2 || true; }
}

# usage: serve_in_background LOG   Starts a server on a free port, and sets $server and $address.
# shellcheck disable=SC2034
serve_in_background() {
  : >"$1"
  "$build/semscene" serve --listen 127.0.0.1:0 --http off 2>>"$1" &
  server=$!
  until address=$(grep -oP 'listening on \K\S+' "$1"); do
    kill -0 "$server" 2>/dev/null || { cat "$1" >&2 && exit 2; }
    sleep 0.1
  done
}
