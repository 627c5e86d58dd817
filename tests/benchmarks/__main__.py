"""python -m tests.benchmarks [GROUP …]: ours, the peer, the ratio and the target, as a Markdown table."""

import importlib
import subprocess
import sys

from knnstudio.engine.process import tune_process

GROUPS = [
    "maps",
    "curves",
    "reading",
    "window",
    "large",
    "labs",
    "digits",
    "wide",
    "scaling",
    "gestures",
    "commands",
    "api",
]


def run_here(group):
    if group != "api":  # a script's process is not tuned
        tune_process()
    missed = 0
    for case in importlib.import_module(f"tests.benchmarks.{group}").cases():
        print(case.row(), flush=True)
        missed += not case.met
    return missed


def main(arguments):
    if arguments[:1] == ["--here"]:
        return run_here(arguments[1])
    if unknown := set(arguments) - set(GROUPS):
        sys.exit(f"No group {', '.join(unknown)}. Choose from {', '.join(GROUPS)}.")
    print("| work | ours | peer | ratio | target | |\n|---|---|---|---|---|---|", flush=True)
    # A process for each, so that one group's threads and memory don't slow the next.
    command = [sys.executable, "-m", "tests.benchmarks", "--here"]
    return sum([subprocess.run([*command, group]).returncode for group in arguments or GROUPS])


if __name__ == "__main__":
    sys.exit(1 if main(sys.argv[1:]) else 0)
