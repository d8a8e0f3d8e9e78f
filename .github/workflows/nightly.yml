name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  deep-audit:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        component: [buffers, method_ids, collector, heap, checker, corpus]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 300
    container:
      image: debian:12
      # gdb and LeakSanitizer need ptrace, and ThreadSanitizer turns address randomisation off.
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    env:
      FENCEPOST_SOAK_SECONDS: 1800
    steps:
      # Without git, the checkout is a mere archive, and the audit needs a repository.
      - run: |
          apt-get -qq update
          apt-get -qq install --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # For the versions of libstdc++ and of the JDK that Debian 12 lacks.
      - uses: mamba-org/setup-micromamba@v2
        if: ${{ matrix.component == 'checker' || matrix.component == 'heap' }}
        with:
          init-shell: none
      - run: mkdir -p build && ci/audit --deep --json ${{ matrix.component }} >build/audit.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.component }}-${{ matrix.runner }}
          path: |
            build/audit.json
            build/audit/report.html
            build/audit/summary.md

  fuzz:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 180
    container:
      image: debian:12
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      # Without git, the checkout is a mere archive, and the audit needs a repository.
      - run: |
          apt-get -qq update
          apt-get -qq install --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # A cache never changes, so each run saves a new one and resumes from the latest.
      - uses: actions/cache/restore@v4
        with:
          path: build/corpus
          key: corpus-${{ matrix.runner }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.runner }}-
      - run: ci/fuzz --time 2h
      - uses: actions/cache/save@v4
        if: ${{ always() }}
        with:
          path: build/corpus
          key: corpus-${{ matrix.runner }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: crashes-${{ matrix.runner }}
          path: |
            fuzz/corpus/*/crash-*
            fuzz/corpus/*/leak-*
            fuzz/corpus/*/oom-*
            fuzz/corpus/*/timeout-*
