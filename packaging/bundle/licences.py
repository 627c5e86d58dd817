"""The licences of everything that the app carries, copied from where it was installed."""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from debian_packages import is_debian

from bundle import TITLE, contents, linux
from knnstudio.data.examples import EXAMPLES

# Qt's wheels name their licence but leave out its text, and so do Debian's copyright files.
COMMON_TEXTS = Path(os.environ.get("KNNSTUDIO_LICENCE_TEXTS") or "/usr/share/common-licenses")
QT_NOTICE = """\
Qt and Qt for Python (PySide6, shiboken6) are used, unchanged, under the GNU Lesser General Public
License, version 3: see common/LGPL-3 and common/GPL-3, or https://www.gnu.org/licenses/lgpl-3.0.
They are separate shared libraries, which you may replace. Their source is at https://download.qt.io.
The code of others inside Qt, such as ICU, is listed at https://doc.qt.io/qt-6/licenses-used-in-qt.html."""
# Their wheels carry no licence for these.
FORMULA_NOTICE = """\
STIX Two Math, in ziamath: Copyright 2001-2020 The STIX Fonts Project Authors, under the SIL Open Font
License 1.1, https://openfontlicense.org.
latex2mathml: by Ronie Martinez, under the MIT License, whose terms are as in ziamath/LICENSE.txt.
Its unimathsymbols.txt: Copyright 2011 Günter Milde, under the LaTeX Project Public License 1.3 or later,
http://www.latex-project.org/lppl.txt."""


def gather(folder: Path) -> None:
    # PyInstaller's start-up code is part of the program.
    distributions = [*contents.dependencies().values(), metadata.distribution("pyinstaller")]
    packages = sorted((_from_distribution(each, folder) for each in distributions), key=str.lower)
    sections = {
        f"{TITLE} includes the work of others. The folders here hold their licences": [QT_NOTICE],
        "Python and its packages": [_from_python(folder), *packages],
        "System libraries and fonts, in system/": _from_debian(folder / "system") if is_debian() else [],
        "Typesetting of formulas": [FORMULA_NOTICE],
        "Example data": [f"{example.label}. {example.credit}" for example in EXAMPLES.values()],
    }
    text = "\n\n".join("\n".join([f"{title}:", "", *lines]) for title, lines in sections.items() if lines)
    (folder / "README.txt").write_text(text + "\n", encoding="utf-8")
    if COMMON_TEXTS.is_dir():
        shutil.copytree(COMMON_TEXTS, folder / "common")
    else:
        print(
            "The text of the LGPL is missing. Before passing the app on, build it with "
            "KNNSTUDIO_LICENCE_TEXTS set to a folder that holds LGPL-3 and GPL-3.",
            file=sys.stderr,
        )


def _from_distribution(distribution: metadata.Distribution, folder: Path) -> str:
    for file in distribution.files or []:
        inside = Path(*file.parts[1:])
        if file.parts[0].endswith(".dist-info") and re.search("licen[cs]e|copying|notice", str(inside), re.I):
            _copy(
                Path(file.locate()), folder / distribution.name / inside.as_posix().removeprefix("licenses/")
            )
    named = distribution.metadata.get_all("License-Expression") or ["see its folder, or below"]
    return f"{distribution.name} {distribution.version}: {named[0]}"


def _from_python(folder: Path) -> str:
    home = sys.base_prefix if sys.platform == "win32" else sysconfig.get_path("stdlib")
    _copy(Path(home) / "LICENSE.txt", folder / "Python" / "LICENSE.txt")
    return f"Python {platform.python_version()}: PSF-2.0"


def _from_debian(folder: Path) -> list[str]:
    # By the end of the path, as a package may list /lib for what is found in /usr/lib.
    patterns = [f"*/{path.parent.name}/{path.name}" for path in linux.files_from_the_system()]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    packages = sorted(set(re.findall(r"^([\w.+-]+):", owners, re.MULTILINE)))
    for package in packages:
        _copy(Path("/usr/share/doc") / package / "copyright", folder / f"{package}.txt")
    return packages


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
