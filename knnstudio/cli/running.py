"""Run a command, and turn each way that it can fail into one message and a status."""

from collections.abc import Sequence

from knnstudio.cli.arguments import parse
from knnstudio.cli.console import PipeClosedError, say
from knnstudio.engine.errors import InputError

FAILED = 2


def run_command(arguments: Sequence[str]) -> int:
    try:
        options = parse(arguments)
        from knnstudio.cli import commands
        from knnstudio.engine.process import tune_process

        tune_process()
        status: int = getattr(commands, options.command)(options) or 0
        return status
    except PipeClosedError:
        return 0
    except InputError as error:
        message = str(error)
    except MemoryError:
        message = "There isn't enough memory for this."
    say(f"knnstudio: {message}")
    return FAILED
