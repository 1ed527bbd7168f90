# .github/workflows/sourcette.yml
name: sourcette

on:
  schedule:
    - cron: "<<times>>"<<extra_times>>
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: sourcette

jobs:
  index:<<condition>>
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # The history stage reads the log.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install sourcette
        env:
          REQUIREMENT: <<requirement>>
        run: |
          python -P -m pip install "${REQUIREMENT:?set the repository variable SOURCETTE_REQUIREMENT to a git URL or a wheel}"
      - name: Restore the embedding model
        uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface
          key: sourcette-model
      - name: Restore the last index
        uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/sourcette
          # A cache cannot be overwritten, so each run saves under a key of its own.
          key: sourcette-index-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sourcette-index-
      - name: Refresh the index
        run: |
          sourcette index <<folders>> --db "$RUNNER_TEMP/sourcette/index.db" --store-source --trigger schedule --json
      - uses: actions/upload-artifact@v6
        with:
          name: sourcette-index
          path: ${{ runner.temp }}/sourcette/index.db
          if-no-files-found: error
          retention-days: <<retention_days>>
