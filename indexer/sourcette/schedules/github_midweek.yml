
  # GitHub deletes a cache that has not been used for 7 days, so this uses both in between.
  keep-caches:
    if: github.event.schedule == '<<midweek>>'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cache/huggingface
          key: sourcette-model
      - uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/sourcette
          key: sourcette-index-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: sourcette-index-
