# shellcheck shell=bash
# Finds GCC 16 and CMake 4.4, which Debian 12 lacks, or installs them into $cache from conda-forge.

# usage: is_version_at_least MINIMUM COMMAND...   COMMAND prints a version; it may be missing.
is_version_at_least() {
  local version
  version=$("${@:2}" 2>/dev/null | grep -oE -m1 '[0-9]+(\.[0-9]+)*') &&
    printf '%s\n' "$1" "$version" | sort --check=quiet --version-sort
}

# usage: install_from_conda_forge DESCRIPTION PREFIX PACKAGE_SPEC
install_from_conda_forge() {
  [ ! -e "$2/complete" ] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "error: semscene requires $1 or later, which is not on PATH. Install it, or install" \
      "micromamba, with which this script gets it from conda-forge." >&2
    exit 2
  fi
  echo "Installing $1 into $2" >&2
  need_packages ca-certificates
  rm -rf "$2"
  micromamba create --quiet --yes --root-prefix "${cache:?}/mamba" --prefix "$2" \
    --override-channels --channel conda-forge "$3" >&2 </dev/null
  touch "$2/complete"
}

# Exports CXX as an absolute path, and puts CMake on PATH. A CXX that the user set is not replaced.
select_toolchain() {
  if ! is_version_at_least 4.4 cmake --version; then
    install_from_conda_forge "CMake 4.4" "$cache/cmake-4.4" 'cmake=4.4'
    # The prefix's bin/ also has an openssl and other programs that must not shadow the system's.
    mkdir -p "$cache/cmake-4.4/commands"
    ln -sf ../bin/{cmake,cpack,ctest} "$cache/cmake-4.4/commands/"
    PATH=$cache/cmake-4.4/commands:$PATH
  fi

  local candidate prefix=$cache/gcc-16
  for candidate in c++ g++ g++-16; do
    if [ -z "${CXX:-}" ] && is_version_at_least 16 "$candidate" -dumpfullversion; then
      CXX=$candidate
    fi
  done
  if [ -z "${CXX:-}" ]; then
    install_from_conda_forge "GCC 16" "$prefix" 'gxx_impl_linux-64=16'
    # Builds against Debian's C library and packages, not conda-forge's sysroot.
    CXX=$prefix/g++
    [ -e "$CXX" ] || install /dev/stdin "$CXX" <<WRAPPER
#!/bin/sh
exec "$prefix/bin/x86_64-conda-linux-gnu-g++" --sysroot=/ -B/usr/lib/x86_64-linux-gnu "\$@"
WRAPPER
  fi
  CXX=$(command -v "$CXX" || echo "$CXX")
  export CXX
}
