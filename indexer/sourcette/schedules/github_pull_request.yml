# .github/workflows/sourcette-pull-request.yml
name: sourcette for pull requests

on:
  pull_request:

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
<<setup>>
      - name: List the files
        run: |
          sourcette index <<folders>> --db "$RUNNER_TEMP/sourcette/index.db" --only files
<<follow_ups>>
