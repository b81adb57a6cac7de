# shellcheck shell=bash
# What the slow checks share. They need root, and take minutes each, so CI leaves them out.

# shellcheck source-path=SCRIPTDIR
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

work=$(mktemp -d)
trap 'cleanup; rm -rf --one-file-system "$work"' EXIT
cleanup() { :; }

# Makes a Debian 12 root with only the essential packages, from this machine's own mirror.
bare_root() {
  local kept=$cache/bare-root mirror
  if [ ! -e "$kept" ]; then
    need_packages debootstrap
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | sed -n 1p)
    rm -rf --one-file-system "$kept.partial"
    debootstrap --variant=minbase bookworm "$kept.partial" ${mirror:+"$mirror"} >&2
    mv "$kept.partial" "$kept"
  fi
  cp -a "$kept" "$1"
  # So that it reaches the network as this machine does.
  cp /etc/hosts /etc/resolv.conf "$1/etc/"
  cp -r /usr/local/share/ca-certificates "$1/usr/local/share/"
}

# usage: inside ROOT COMMAND...   With a clean environment, and mounts that end with the command.
inside() {
  # shellcheck disable=SC2016
  unshare --mount sh -ec 'for dir in dev proc sys; do mount --rbind /$dir "$1/$dir"; done
    exec chroot "$@"' sh "$1" env -i HOME=/root PATH=/usr/sbin:/usr/bin "${@:2}"
}

# Copies the checkout's files, without what is built or ignored.
copy_checkout() {
  mkdir -p "$1"
  git -C "$root" ls-files -z --cached --others --exclude-standard |
    tar -C "$root" --null -T - -c | tar -C "$1" -x
}
