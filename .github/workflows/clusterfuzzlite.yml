name: ClusterFuzzLite

# A corpus or a crash is an artifact named after its target alone. A run cannot upload one name twice, and the action
# ignores that failure. So each nightly task has a run of its own, and a pull request stops at the first crash.
on:
  pull_request:
  schedule:
    - cron: "47 3 * * *" # address
    - cron: "47 5 * * *" # undefined
    - cron: "47 7 * * *" # prune

permissions: read-all

jobs:
  pull-request:
    if: ${{ github.event_name == 'pull_request' }}
    strategy:
      max-parallel: 1
      matrix:
        sanitizer: [address, undefined]
    runs-on: ubuntu-24.04
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: ${{ matrix.sanitizer }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: code-change
          fuzz-seconds: 600
          sanitizer: ${{ matrix.sanitizer }}
          github-token: ${{ secrets.GITHUB_TOKEN }}

  nightly:
    if: ${{ github.event_name == 'schedule' }}
    # Each starts from the corpus that the one before it uploaded, even if that was delayed.
    concurrency: clusterfuzzlite-corpus
    runs-on: ubuntu-24.04
    env:
      NIGHTLY_SANITIZER: ${{ github.event.schedule == '47 5 * * *' && 'undefined' || 'address' }}
      NIGHTLY_MODE: ${{ github.event.schedule == '47 7 * * *' && 'prune' || 'batch' }}
    steps:
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          sanitizer: ${{ env.NIGHTLY_SANITIZER }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          mode: ${{ env.NIGHTLY_MODE }}
          fuzz-seconds: ${{ env.NIGHTLY_MODE == 'prune' && 600 || 3600 }}
          sanitizer: ${{ env.NIGHTLY_SANITIZER }}
          github-token: ${{ secrets.GITHUB_TOKEN }}
