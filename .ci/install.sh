# shellcheck shell=bash
# Installs everything that the checks need, on Debian 12. Source it from the repository root; it
# skips whatever is already installed.

install_system_packages() {
  # tests/packaging checks that g++-12 is rejected.
  local sudo=() packages=(
    git g++-12 clang-22 clang-format-22 clang-tidy-22 lld-22 llvm-22 libclang-rt-22-dev
    libomp-22-dev qemu-user
  )
  [[ $(dpkg-query --show --showformat '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u) == installed ]] &&
    return
  [[ $EUID == 0 ]] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
}

# require_environment NAME ARGUMENT...
require_environment() {
  create_conda_environment "$@" && return
  echo "Cannot create $cache_directory/$1, which needs micromamba, mamba or conda." >&2
  return 1
}

install_gcc_and_cmake() {
  if ! is_at_least "$(g++ -dumpversion 2>/dev/null)" 16; then
    require_environment gcc gxx=16
    export PATH=$cache_directory/gcc/bin:$PATH
    # Programs that clang links must load this libstdc++ too.
    export LDFLAGS="-Wl,-rpath,$cache_directory/gcc/lib ${LDFLAGS-}"
  fi
  if ! is_at_least "$(cmake --version 2>/dev/null | awk 'NR == 1 { print $3 }')" 4.4; then
    require_environment cmake 'cmake>=4.4'
    export PATH=$cache_directory/cmake/bin:$PATH
  fi
}

install_check_tools() {
  local prefix=$cache_directory/ci
  require_environment ci ruff=0.16 mypy=2.3 numpy actionlint shellcheck 'catch2>=3.16' \
    'dlpack>=1.3' 'onnxruntime-cpp=*=*cpu'
  # conda-forge's ONNX Runtime has no pkg-config file.
  printf '%s\n' 'Name: libonnxruntime' 'Description: ONNX Runtime' 'Version: 0' \
    "Cflags: -I$prefix/include/onnxruntime/core/session" "Libs: -L$prefix/lib -lonnxruntime" \
    >"$prefix/lib/pkgconfig/libonnxruntime.pc"
  activate_environment ci

  # OpenCV's dependencies conflict with those of libvips, so its prefix is searched last.
  require_environment opencv libopencv=5
  export PKG_CONFIG_PATH=$PKG_CONFIG_PATH:$cache_directory/opencv/lib/pkgconfig
}

install_variant_dependencies() {
  local package
  # Only its libraries and sysroot are used: its compiler runs on AArch64.
  require_environment aarch64 --platform linux-aarch64 gxx_impl_linux-aarch64=16.2
  # The oldest accepted xsimd, and versions that the headers must reject.
  for package in xsimd=13.2 xsimd=10 xtensor=0.25 xtensor=0.26; do
    require_environment "${package/=/-}" "$package"
  done
}

install_system_packages
. scripts/environment.sh
install_gcc_and_cmake
install_check_tools
install_variant_dependencies
