# `mirror-audit init --github` writes this to .github/workflows/mirror-audit.yml.
name: mirror-audit

on:
  pull_request:
    # The label mirror-audit-allow accepts a deliberate change.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main, master]

permissions:
  actions: read # for the upload, in a private repository
  contents: read
  pull-requests: read # for the labels of the pull request that a push merges
  security-events: write

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be in the clone
          submodules: true
          persist-credentials: false
      # A submodule or copy of mirror-audit. For a copy hosted on GitHub, use OWNER/NAME@COMMIT.
      - uses: ./.github/actions/mirror-audit
        with:
          # A pull request answers for what it adds, and a push for what it pushed.
          since: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.before }}
          # A private repository has code scanning only if it was switched on.
          upload-sarif: ${{ !github.event.repository.private }}
