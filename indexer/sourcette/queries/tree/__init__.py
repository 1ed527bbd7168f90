"""The files of a project: its folders, one file's details and text, and what it says it is."""
