"""What goes into the app, and what stays out."""

import re
import sys
from importlib import import_module, metadata
from pathlib import Path

from packaging.requirements import Requirement

from bundle import SOURCE

# Reached only by imports that the app never runs: the network, other toolkits, documentation, tests.
UNUSED_MODULES = [
    "PIL._avif",  # of Pillow, only GIF is used
    "PIL._imagingcms",
    "PIL._imagingft",
    "PIL._imagingtk",
    "PIL._webp",
    "PySide6.QtNetwork",
    "PySide6.QtUiTools",
    "_hashlib",  # OpenSSL; hashlib has its own code for the usual hashes
    "_ssl",
    "curses",
    "distutils",
    "pydoc_data",
    "readline",
    "sqlite3",
    "ssl",
    "tkinter",
]
UNUSED_DATA_FOLDERS = {"translations"}  # the app is in English only


def own_modules() -> list[str]:
    """All of them: pages are imported by name, which PyInstaller can't follow."""
    paths = [path.relative_to(SOURCE.parent).with_suffix("") for path in SOURCE.rglob("*.py")]
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]


def own_data() -> list[tuple[str, str]]:
    files = [path for path in SOURCE.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")]
    return [(str(path), str(path.parent.relative_to(SOURCE.parent))) for path in files]


def is_wanted_data(place: Path) -> bool:
    return place.parts[0] == SOURCE.name or UNUSED_DATA_FOLDERS.isdisjoint(place.parts)


def dependencies(project: str = "knnstudio") -> dict[str, metadata.Distribution]:
    """Direct and indirect ones, by name, without any extras."""
    found: dict[str, metadata.Distribution] = {}
    for requirement in map(Requirement, metadata.requires(project) or []):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            found |= {distribution.name: distribution} | dependencies(requirement.name)
    return found


def unwanted_modules() -> list[str]:
    return UNUSED_MODULES + _development_tools() + _unused_parts_of_scipy()


def left_out_by_mistake(warnings: str) -> list[str]:
    """The unwanted modules that the app imports after all, according to PyInstaller's warnings."""
    return re.findall(r"^excluded module named (\S+) - imported by .*(?<= )knnstudio\b", warnings, re.M)


def _development_tools() -> list[str]:
    """They share the environment, and pandas and others would pull them in as optional imports."""
    needed = {"knnstudio", *dependencies()}
    owners = metadata.packages_distributions()
    return [module for module in owners if module.isidentifier() and needed.isdisjoint(owners[module])]


def _unused_parts_of_scipy() -> list[str]:
    """Those that neither the app names nor get loaded along with the ones it does."""
    import scipy

    parts = {name for name in scipy.__all__ if (Path(scipy.__file__).parent / name).is_dir()}
    source = "\n".join(path.read_text(encoding="utf-8") for path in SOURCE.rglob("*.py"))
    for line in re.findall(r"(?:from|import) scipy\b.*", source):
        for part in parts.intersection(re.findall(r"\w+", line)):
            import_module(f"scipy.{part}")
    return [f"scipy.{part}" for part in parts if f"scipy.{part}" not in sys.modules]
