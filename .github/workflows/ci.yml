name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup target add x86_64-pc-windows-msvc
      - run: .ci/run
        env:
          CHROMIUM: /usr/bin/google-chrome
