name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # Built on Debian 12, so that the binaries run on an older glibc than the runner's.
          - { runner: ubuntu-24.04, container: "rust:1-bookworm", target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, container: "rust:1-bookworm", target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      ARCHIVE: plaintool-${{ github.ref_name }}-${{ matrix.target }}
      SUFFIX: ${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable build --release --locked -p plaintool-cli -p plaintool-cad
      - name: Try the binaries
        run: |
          target/release/plaintool call demo search_customers query=ada
          target/release/plaintool check --profile strict -- "target/release/plaintool-cad$SUFFIX"
      - name: Pack
        run: |
          mkdir "$ARCHIVE"
          cp "target/release/plaintool$SUFFIX" "target/release/plaintool-cad$SUFFIX" README.md LICENSE-* "$ARCHIVE"
          cp -R docs crates/plaintool-cad/licenses "$ARCHIVE"
          # The notices of the crates that the binaries hold.
          cargo +stable vendor --locked --quiet "$ARCHIVE/licenses/crates"
          find "$ARCHIVE/licenses/crates" -type f ! -iname 'licen[cs]e*' ! -iname 'copying*' ! -iname 'notice*' -delete
          find "$ARCHIVE/licenses/crates" -type d -empty -delete
          tar czf "$ARCHIVE.tar.gz" "$ARCHIVE"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum ./*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
