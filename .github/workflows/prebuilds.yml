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
        # The oldest Linux images, because an addon needs the C library that it was built on or a newer.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm run prebuilds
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
