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
