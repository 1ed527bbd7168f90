"""Communities: groups of files that belong together. Readers know them as subsystems.

Only the project's own code is grouped, so tests, assets and documents neither shape nor name one.
Nor do scripts and stray files: see `Network.structural_code`.

1. `affinity` weighs how strongly each two files belong together.
2. `partition` runs Leiden on those weights, and `merging` joins groups that are too small or many.
3. `hierarchy` does so twice, for communities and for the parts of the large ones.
4. `terms` finds the words that set each apart, and `naming` makes a name from folders and words.
5. `layout` gives every file a place in the plane.
6. `storing` writes it all.
"""
