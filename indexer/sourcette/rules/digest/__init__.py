"""The digest: what has changed for worse and for better since some time or revision.

`code.py` compares today's version with the earlier one, and `activity.py` reads the commits in
between. Both yield `Change`s, which `gathering.py` puts in order and `message.py` writes out.
"""
