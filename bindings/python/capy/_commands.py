"""The programs `capy` and `capy-mcp`."""

import signal
import sys

from ._native import main


def capy() -> int:
    return _run(sys.argv[1:])


def capy_mcp() -> int:
    return _run(["mcp", *sys.argv[1:]])


def _run(arguments: list[str]) -> int:
    # Python's own handler would hold Ctrl-C back until the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return main(arguments)
