"""The text stage and regex search: postings, planner, confirm and paging."""

VERSION = 1
INPUTS = ("files",)
