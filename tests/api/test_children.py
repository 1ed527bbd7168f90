"""A helper process learns that its parent has ended, without holding its standard input."""

import subprocess
import sys

PROGRAM = """
import os, sys
from sourcette.core.children import parent_ended
ended = parent_ended()
print(os.path.samestat(os.fstat(0), os.stat(os.devnull)), ended.is_set(), flush=True)
ended.wait()
"""


def test_the_pipe_is_read_through_a_copy_and_its_end_is_noticed():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], text=True, **pipes) as child:
        assert child.stdout.readline().split() == ["True", "False"]
        child.stdin.close()
        assert child.wait() == 0
