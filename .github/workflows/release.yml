# Runs CI on main, and goes on only if that passes. While changesets are pending, it keeps a pull request
# with the new versions up to date. Once that is merged, it publishes the versions that the registry lacks.
name: Release

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: release

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  versions:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      pull-requests: write
    outputs:
      pending: ${{ steps.changesets.outputs.hasChangesets }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - run: npm run build
      - id: changesets
        uses: changesets/action@v1
        with:
          version: npm run changeset -- version
        env:
          GITHUB_TOKEN: ${{ github.token }}

  prebuilds:
    needs: versions
    if: needs.versions.outputs.pending == 'false'
    uses: ./.github/workflows/prebuilds.yml

  publish:
    needs: prebuilds
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          pattern: prebuilds-*
          path: prebuilds
          merge-multiple: true
      # The registry trusts this workflow by its identity, so there is no token to keep.
      - run: npm run release
      - name: Tag the releases
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          npm run changeset -- tag
          git push --tags
