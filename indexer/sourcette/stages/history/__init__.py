"""The history stage: dates, churn and co-change from git."""

VERSION = 1
INPUTS = ("files",)
