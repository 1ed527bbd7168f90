# .github/workflows/sourcette.yml
name: sourcette

on:
  schedule:
    - cron: "<<times>>"<<extra_times>>
  workflow_dispatch:

permissions:
  contents: read
  actions: read # To fetch the last artifact.

concurrency:
  group: sourcette

jobs:
  index:<<condition>>
    runs-on: ubuntu-latest
    steps:
<<setup>>
      - name: Restore the embedding model
        uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface
          key: sourcette-model
      - name: Restore the last index
        id: cache
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/sourcette
          # A cache cannot be overwritten, so each run saves under a key of its own.
          key: sourcette-index-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sourcette-index-
      - name: Fall back on the last artifact, which has the snapshots too
        if: steps.cache.outputs.cache-matched-key == ''
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          runs=$(gh run list --workflow "$GITHUB_WORKFLOW" --event schedule --json databaseId --jq '.[].databaseId')
          for run in $runs; do
            gh run download "$run" --name sourcette-index --dir "$RUNNER_TEMP/sourcette" && exit 0
          done
          echo "::notice::No earlier index was found, so this run starts a new one."
      - name: Refresh the index
        run: |
          sourcette index <<folders>> --db "$RUNNER_TEMP/sourcette/index.db" --store-source --trigger schedule --json
      - name: Save the index, whatever the later steps find
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/sourcette
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v6
        with:
          name: sourcette-index
          path: ${{ runner.temp }}/sourcette/index.db
          if-no-files-found: error
          retention-days: <<retention_days>>
<<follow_ups>>
      - name: Say that the run failed
        if: failure()
        run: |
          echo "**This sourcette run failed.** The log of the red step says why." >> "$GITHUB_STEP_SUMMARY"
