# Copy to .github/workflows/mirror-audit.yml.
name: mirror-audit

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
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
