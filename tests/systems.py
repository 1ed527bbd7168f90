"""Marks for tests that only some systems can run."""

import os
import sys

import pytest

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's signals, pipes or shell")
needs_linux_names = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux allows any bytes in a file's name"
)
