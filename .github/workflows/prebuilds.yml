name: Prebuilds

on:
  workflow_call:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  addons:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'Linux'
        name: Install the compilers and runtimes for glibc 2.28 and musl
        run: |
          sudo apt-get install -y musl
          node test-utils/outside/install.js wheel zig node22 bun-musl
      - run: npm run prebuilds
      - if: runner.os == 'Linux'
        run: npm run test:interop -- prebuilds
      - run: npm start
      - uses: actions/upload-artifact@v4
        with:
          name: prebuilds-${{ matrix.os }}
          path: prebuilds
          if-no-files-found: error

  wheel:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
      - run: npm run wheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist-packages/*.whl
          if-no-files-found: error
