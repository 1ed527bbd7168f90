"""The stages that describe a project: its files, code graph, history and analysis.

`store/run.py` says what a stage declares and does. The stages that serve a search are in
`search/`, each beside its query.
"""
