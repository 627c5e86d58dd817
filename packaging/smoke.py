"""Use an installed or frozen `knnstudio` as a user would: from another folder, in a clean environment."""

import csv
import os
import subprocess
import tempfile
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
from first_picture import seconds_to_first_picture
from PIL import Image, ImageSequence

from knnstudio.course.builtin import builtin_course
from knnstudio.course.course import Chapter, Course, Lesson, Step
from knnstudio.course.files.writing import save_course
from knnstudio.engine.progress import drain

KEPT_VARIABLES = ("DISPLAY", "XAUTHORITY", "SYSTEMROOT")
HOME_VARIABLES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP")
FIRST_TAB = [f"{plot}.{kind}" for plot in ("canvas", "error") for kind in ("png", "svg", "pdf", "csv")]
# Two groups so far apart that k = 1 makes no mistake.
TABLE = pd.DataFrame(
    [(row % 7 / 8 + 50 * (row % 2), row % 5 / 4, ("thé", "café")[row % 2]) for row in range(40)],
    columns=["x", "y", "drink"],
)


def clean_environment(home: str) -> dict[str, str]:
    kept = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
    return kept | dict.fromkeys(HOME_VARIABLES, home) | {"PATH": home, "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class Installation:
    program: Path
    folder: Path

    def run(self, *arguments: str) -> list[str]:
        """The lines of its standard output."""
        variables = clean_environment(str(self.folder))
        variables.pop("DISPLAY", None)
        command = [str(self.program), *arguments]
        done = subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, timeout=600)
        notes = done.stderr.decode(errors="replace")
        failed = done.returncode or any(sign in notes for sign in ("Traceback", "Error: "))
        require(not failed, f"`knnstudio {' '.join(arguments)}` gave status {done.returncode}:\n{notes}")
        return done.stdout.decode().splitlines()


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise SystemExit(f"Failed: {complaint}")


def check_tables(app: Installation) -> None:
    TABLE.to_excel(app.folder / "table.xlsx", index=False)
    TABLE.to_csv(app.folder / "table.csv", index=False, encoding="cp1252")
    [errors] = csv.DictReader(app.run("evaluate", "table.xlsx", "--target", "drink", "--k", "1"))
    require(float(errors["cv_error"]) == 0, f"the xlsx gave {errors}")
    predicted = app.run("predict", "table.xlsx", "--target", "drink", "--k", "1", "--new", "table.csv")
    drinks = [row["prediction"] for row in csv.DictReader(predicted)]
    require(drinks == list(TABLE["drink"]), f"the predictions were {drinks}")
    print("Read an xlsx and a Windows-1252 CSV.")


def check_lessons(app: Installation) -> None:
    names = [line.split()[0] for line in app.run("lessons")]
    wanted = list(builtin_course().lessons)
    require(names and names == wanted, f"its lessons are {names}, not {wanted}")
    for name in names:
        app.run("export", "--lesson", name, "--out", name)
        files = {path.name: path for path in (app.folder / name).iterdir()}
        require(files.keys() >= set(FIRST_TAB), f"the lesson {name} gave only {sorted(files)}")
        for path in files.values():
            require(_has_content(path), f"{path.name} of the lesson {name} is blank")
        print(f"Exported {name}: {len(files)} files.")


def check_sweep(app: Installation) -> None:
    app.run("export", "table.xlsx", "--target", "drink", "--k", "1-3", "--out", "sweep", "--format", "gif")
    with Image.open(app.folder / "sweep" / "sweep.gif") as gif:
        require(len(list(ImageSequence.Iterator(gif))) == 3, "the GIF has no frame for each k")
    print("Exported a GIF.")


def check_formulas(app: Installation) -> None:
    """The Data tab has no picture, so an image in the handout can only be the formula."""
    step = Step("$$\\frac{\\sigma^2}{k}$$", {"generator": "sine", "n": 10}, view={"page": "rows"})
    course = Course("Formulas", (Chapter("One", (Lesson("one", "One", (step,)),)),))
    drain(save_course(app.folder / "formulas.knncourse", course, None))
    app.run("export", "formulas.knncourse", "--out", "formulas")
    handout = (app.folder / "formulas" / "handout.pdf").read_bytes()
    require(b"/Subtype /Image" in handout, "the handout has no typeset formula")
    print("Typeset a formula.")


def check_window(app: Installation) -> None:
    folder = str(app.folder)
    seconds = seconds_to_first_picture([str(app.program)], clean_environment(folder), folder)
    print(f"The window showed its map after {seconds:.1f} s, and closed.")


def _has_content(path: Path) -> bool:
    if path.suffix == ".png":
        with Image.open(path) as image:
            return image.getcolors(16) is None
    if path.suffix == ".svg":
        return ElementTree.parse(path).find(".//{*}text") is not None
    if path.suffix == ".pdf":
        return b"/FontFile" in path.read_bytes()  # absent where Qt found no font
    # A plot that waits for input, like the digits' drawing pad, has only a header.
    return len(path.read_bytes().splitlines()) > (1 if path.name in FIRST_TAB else 0)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--window", action="store_true", help="also open it, on an empty X display")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        app = Installation(options.program.absolute(), Path(folder))
        if options.window:
            check_window(app)
        check_tables(app)
        check_sweep(app)
        check_formulas(app)
        check_lessons(app)


if __name__ == "__main__":
    main()
