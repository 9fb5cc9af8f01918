name: @NAME@

on: [push, pull_request]

permissions:
  contents: read

env:
  # The git URL that floodmark is installed from, and the commit.
  FLOODMARK_GIT: @URL@
  FLOODMARK_REV: @REVISION@

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        # For a corpus too large for one machine, list more: [1, 2, 3, 4].
        shard: [1]
    steps:
      - uses: actions/checkout@v4
      # @ENGINE@
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: ~/.cargo/bin/floodmark
          key: floodmark-${{ runner.os }}-${{ runner.arch }}-${{ env.FLOODMARK_REV }}
      - name: Install floodmark
        if: steps.cache.outputs.cache-hit != 'true'
        run: >-
          cargo install --locked floodmark
          --git "${FLOODMARK_GIT:?fill it in at the top of this workflow}"
          --rev "${FLOODMARK_REV:?fill it in at the top of this workflow}"
      # Saved at once, since a job that finds drift fails and would save nothing at its end.
      - uses: actions/cache/save@v4
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: ~/.cargo/bin/floodmark
          key: ${{ steps.cache.outputs.cache-primary-key }}
      # The game's data files cannot come here: use the sample world, or in private CI a pack.
      - name: Check for drift
        working-directory: @FOLDER@
        run: >-
          floodmark check --shard ${{ matrix.shard }}/${{ strategy.job-total }}
          --format github --junit floodmark.xml --html floodmark.html
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: floodmark-${{ matrix.shard }}
          path: |
            @PATTERN@floodmark.xml
            @PATTERN@floodmark.html
