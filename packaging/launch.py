"""Set up `.venv` if need be, then open kNN Studio or run its tests. Needs only Python.

python3 packaging/launch.py [ARGS]                ARGS go to `knnstudio`
python3 packaging/launch.py test [PYTEST ARGS]
"""

import os
import sys

INTERRUPTED = 130


def main(arguments: "list[str]") -> None:
    import environment  # here, where Ctrl+C is caught

    if arguments[:1] == ["test"]:
        environment.prepare("dev")
        if sys.platform == "win32":  # Qt's offscreen platform finds no fonts there by itself
            os.environ.setdefault("QT_QPA_FONTDIR", os.environ["SYSTEMROOT"] + r"\Fonts")
        environment.hand_over(["-m", "pytest", *arguments[1:]], folder=environment.ROOT)
    else:
        environment.prepare()
        environment.hand_over(["-P", "-m", "knnstudio", *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
