# shellcheck shell=bash
# Sourced by the other scripts: installs Debian packages that are missing.

as_root() {
  if [[ $EUID -eq 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo: $*" >&2
    return 1
  fi
}

install_missing() {
  local package missing=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Make sure that you have the equivalents of: $*" >&2
    return 0
  fi
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  if ((${#missing[@]} > 0)); then
    echo "Installing: ${missing[*]}" >&2
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      "${missing[@]}" >/dev/null
  fi
}

install_build_packages() {
  install_missing g++ make cmake ninja-build ccache pkg-config libsystemc-dev libyaml-cpp-dev \
    libonnx-dev libprotobuf-dev libflatbuffers-dev flatbuffers-compiler libcli11-dev libfmt-dev \
    nlohmann-json3-dev liblz4-dev libeigen3-dev libxxhash-dev libfdt-dev libre2-dev libjs-chart.js \
    libglib2.0-dev libcsv-dev libcereal-dev libpugixml-dev libabsl-dev libgemmlowp-dev \
    libmuparser-dev libelf-dev
}
