"""The command line: open the window, or run a command.

Nothing is imported before `main` runs, so that Ctrl+C is handled from the start.
"""

import sys
from contextlib import suppress

INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> int:
    """Run a command. Without `arguments` it is the whole program, and takes over streams and signals."""
    if arguments is not None:
        from knnstudio.cli.running import run_command

        return run_command(arguments)
    try:
        from knnstudio.cli import process

        process.prepare_streams()
        process.stop_on_signals()
    except KeyboardInterrupt:
        return INTERRUPTED
    status = main(sys.argv[1:])
    from knnstudio.cli.arguments import command_in

    with suppress(OSError):  # Python would exit with 120 if it couldn't flush standard error itself
        sys.stderr.close()
    if command_in(sys.argv[1:]):
        process.end(status)
    return status  # Qt hands the clipboard over as the window's process winds down
