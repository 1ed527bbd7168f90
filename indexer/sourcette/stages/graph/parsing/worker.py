"""A process that parses the batches of files on its input until the input ends."""

import faulthandler
import gc
import os
import pickle
import sys

from sourcette.stages.graph.parsing.files import parse_file
from sourcette.stages.graph.parsing.grammars import PARSE_SECONDS


def main() -> None:
    gc.disable()  # Nearly all that a file leaves is freed at once.
    parent = os.getppid()
    while True:
        try:
            tasks = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        results = []
        # This ends the process even while it is stuck in a parser's own code. The pool then tries
        # each file of the batch alone.
        faulthandler.dump_traceback_later(PARSE_SECONDS, exit=True)
        for task in tasks:
            if os.getppid() != parent:
                return
            results.append(parse_file(task, watched=True))
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(results, sys.stdout.buffer)
        sys.stdout.buffer.flush()
        del results
        gc.collect(0)
