name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

# The jobs run on Debian 12, which packages clang 22. GCC 16 and CMake 4.4 come from conda-forge.
jobs:
  checks:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # ThreadSanitizer disables address randomization, which the default seccomp profile forbids.
      options: --security-opt seccomp=unconfined
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        stages: [format lint tidy, tests benchmarks packaging, variants]
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl git
      - uses: actions/checkout@v6
      - run: git config --global --add safe.directory '*'
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run ${{ matrix.stages }}

  # Without conda, Meson downloads the wraps. micromamba supplies only the build tools.
  wraps:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
      - run: |
          micromamba create --yes --prefix "$RUNNER_TEMP/tools" --override-channels -c conda-forge \
            gxx=16 'meson>=1.12' ninja
          echo "$RUNNER_TEMP/tools/bin" >>"$GITHUB_PATH"
          sudo rm -f /usr/bin/conda "$(type -P micromamba)"
      - run: scripts/test -Dimages=disabled -Dinterop=disabled
      - run: test -d subprojects/xtensor-0.27.1 -a -d subprojects/xsimd-14.3.0
