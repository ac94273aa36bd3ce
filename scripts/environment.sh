# shellcheck shell=bash
# Source this from the repository root to get Meson and the dependencies: the system's if they are
# recent enough, else conda-forge environments in $TENSOROPS_CACHE_DIR (.cache), else Meson's wraps.

cache_directory=${TENSOROPS_CACHE_DIR:-.cache}
[[ $cache_directory == /* ]] || cache_directory=$PWD/$cache_directory

# is_at_least VERSION MINIMUM
is_at_least() { printf '%s\n' "$2" "$1" | sort -CV; }

has_meson() {
  command -v ninja >/dev/null && command -v meson >/dev/null &&
    is_at_least "$(meson --version)" 1.12
}

has_libraries() {
  pkg-config --exists 'xsimd >= 13.2' 'xtl >= 0.8' 'xtensor >= 0.27' doctest vips-cpp 2>/dev/null
}

# create_conda_environment NAME ARGUMENT...: creates $cache_directory/NAME, unless it was already
# created with the same arguments.
create_conda_environment() {
  local prefix=$cache_directory/$1 conda
  shift
  [[ -f $prefix/packages && $(<"$prefix/packages") == "$*" ]] && return
  conda=$(type -P micromamba mamba conda "${MAMBA_EXE-}" "${CONDA_EXE-}" | head -n 1) || true
  [[ -n $conda ]] || return 1
  echo "Creating $prefix from conda-forge"
  rm -rf "$prefix"
  CONDA_PKGS_DIRS=${CONDA_PKGS_DIRS:-$cache_directory/packages} \
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels -c conda-forge "$@" &&
    echo "$*" >"$prefix/packages"
}

# activate_environment NAME: puts $cache_directory/NAME first on the search paths.
activate_environment() {
  local prefix=$cache_directory/$1
  export PATH=$prefix/bin:$PATH
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/share/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  export CMAKE_PREFIX_PATH=$prefix${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
}

# conda-forge's xtensor conflicts with its xsimd 14, so xsimd has a separate prefix. glib, expat
# and zlib supply the pkg-config files that libvips requires.
install_conda_dependencies() {
  create_conda_environment env 'meson>=1.12' ninja pkg-config 'xtensor>=0.27' 'doctest>=2.5' \
    libvips glib expat zlib &&
    create_conda_environment xsimd-14 xsimd=14 &&
    activate_environment env &&
    activate_environment xsimd-14
}

# Clang defaults to the system's libstdc++, which may be older than that of the g++ on PATH.
print_gcc_install_flag() { echo "--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"; }

# exit_with_requirements [DETAILS]
exit_with_requirements() {
  echo "Cannot configure the build. Install GCC 16 (or clang 22 with its libstdc++) and either" \
    "micromamba, or Meson 1.12, Ninja, pkg-config, xtensor 0.27, xsimd 13.2, doctest and" \
    "libvips.${1:+ Details: $1}" >&2
  exit 1
}

# configure_build BUILD_DIRECTORY [MESON_OPTION...]
configure_build() {
  local log=$1/setup.log
  has_meson || exit_with_requirements
  mkdir -p "$1"
  meson setup --reconfigure "$@" >"$log" 2>&1 ||
    exit_with_requirements "$(grep -m 1 ERROR "$log") (see $log)"
}

# Without conda, Meson falls back to the wraps.
{ has_meson && has_libraries; } || install_conda_dependencies || true
