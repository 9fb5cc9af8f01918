name: floodmark

on: [push, pull_request]

permissions:
  contents: read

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
      - uses: actions/setup-dotnet@v4 # engine
        with: # engine
          dotnet-version: 10.x # engine
      - name: Install floodmark
        env:
          # A repository variable with the git URL that you installed floodmark from.
          FLOODMARK_GIT: ${{ vars.FLOODMARK_GIT }}
        run: cargo install --locked --git "${FLOODMARK_GIT:?set this repository variable}" floodmark
      # The game's data files cannot come here: use the sample world, or in private CI a pack.
      - name: Check for drift
        run: >-
          floodmark check --shard ${{ matrix.shard }}/${{ strategy.job-total }}
          --format github --junit floodmark.xml --html floodmark.html
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: floodmark-${{ matrix.shard }}
          path: |
            floodmark.xml
            floodmark.html
