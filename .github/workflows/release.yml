# A tag builds and releases. Run by hand, this only builds.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, manylinux: "2_17" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, manylinux: "2_17" }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04, manylinux: musllinux_1_2 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm, manylinux: musllinux_1_2 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025, ending: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/release/mirror-audit${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          rust-toolchain: "1.95"
          args: --release --out wheels
      - name: Try the binary
        run: |
          "$BINARY" fixtures/example/python/tests/test_honest.py --max-ratio 0
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            test "$("$BINARY" --version)" = "mirror-audit ${GITHUB_REF_NAME#v}"
          fi
      - name: Archive it
        run: |
          mkdir archives
          cp "$BINARY" .
          tar -czf "archives/mirror-audit-$TARGET.tar.gz" "${BINARY##*/}" LICENSE README.md
      - uses: actions/upload-artifact@v4
        with:
          name: build-${{ matrix.target }}
          path: |
            archives
            wheels

  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: build-*
          merge-multiple: true
          path: dist
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist/wheels
      - name: Pack for npm
        run: |
          binaries=()
          for archive in dist/archives/*.tar.gz; do
            target=$(basename "${archive#*/mirror-audit-}" .tar.gz)
            mkdir "$RUNNER_TEMP/$target"
            tar -xzf "$archive" -C "$RUNNER_TEMP/$target"
            binaries+=("$target=$(echo "$RUNNER_TEMP/$target"/mirror-audit*)")
          done
          node npm/pack.mjs dist/npm "${binaries[@]}"
          (cd dist/archives && sha256sum -- *.tar.gz > SHA256SUMS)
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes archives/* wheels/* npm/*

  # Set the variable once both registries trust this workflow.
  publish:
    if: vars.PUBLISH == 'true'
    needs: release
    runs-on: ubuntu-24.04
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
          skip-existing: true
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Publish to npm, the platforms first
        run: |
          for tarball in ./npm/mirror-audit-[a-z]*.tgz ./npm/mirror-audit-[0-9]*.tgz; do
            npm publish --access public "$tarball"
          done
