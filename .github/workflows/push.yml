name: Push

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: push-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    container:
      image: debian:12
      # gdb and LeakSanitizer need ptrace, and ThreadSanitizer turns address randomisation off.
      options: --init --cap-add SYS_PTRACE --security-opt seccomp=unconfined
    steps:
      # Without git, the checkout is a mere archive, and the audit needs a repository.
      - run: |
          apt-get -qq update
          apt-get -qq install --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - run: ci/test
      - run: mkdir -p build && ci/audit --json >build/audit.json
        if: ${{ !cancelled() }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report-${{ matrix.runner }}
          path: |
            build/audit.json
            build/audit/report.html
            build/audit/summary.md
