"""The launcher, on a tiny project that installs without the network; system libraries; the desktop entry."""

import importlib
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import PySide6
import pytest

from knnstudio.gui.shell.system import loading_problem

ROOT = Path(__file__).resolve().parents[1]
PACKAGING = ROOT / "packaging"
QT = Path(PySide6.__file__).parent / "Qt"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="about Linux")

PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """
import pathlib, time, zipfile

def build_editable(folder, *_, **__):
    with open("installs", "a") as installs:
        installs.write("x")
    while pathlib.Path("wait").exists():
        time.sleep(0.05)
    assert not pathlib.Path("fail").exists()
    with zipfile.ZipFile(f"{folder}/knnstudio-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("knnstudio.py", "import sys; print(sys.argv[1:]); sys.exit(7)")
        wheel.writestr("pytest.py", "import os, sys; print(os.path.basename(os.getcwd()), sys.argv[1:])")
        about = "Metadata-Version: 2.1\\nName: knnstudio\\nVersion: 1\\nProvides-Extra: dev\\n"
        wheel.writestr("knnstudio-1.dist-info/METADATA", about)
        wheel.writestr("knnstudio-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("knnstudio-1.dist-info/RECORD", "")
    return "knnstudio-1-py3-none-any.whl"
"""
APP_STATUS = 7


class Project:
    def __init__(self, folder):
        self.folder = folder
        (folder / "packaging").mkdir(parents=True)
        for name in ("launch.py", "environment.py"):
            shutil.copy(PACKAGING / name, folder / "packaging")
        # The tests must never install system packages.
        (folder / "packaging" / "debian_packages.py").write_text("missing_to_run = install = list\n")
        (folder / "pyproject.toml").write_text(PYPROJECT)
        (folder / "backend.py").write_text(BACKEND)
        (folder / "installs").touch()

    @property
    def installs(self):
        return len((self.folder / "installs").read_text())

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, self.folder / "packaging" / "launch.py", *arguments],
            cwd=self.folder.parent,
            env=os.environ | {"PIP_NO_INDEX": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def launch(self, *arguments):
        process = self.start(*arguments)
        output, notes = process.communicate(timeout=120)
        return process.returncode, output.strip(), notes


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a checkout")


@pytest.fixture
def debian(monkeypatch):
    monkeypatch.syspath_prepend(PACKAGING)
    return importlib.import_module("debian_packages")


def require_programs(*names):
    if missing := [name for name in names if not shutil.which(name)]:
        stop = pytest.fail if os.environ.get("KNNSTUDIO_REQUIRE_DATA") else pytest.skip
        stop(f"needs {', '.join(missing)}")


def write_script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_it_sets_up_only_when_something_changed(project):
    assert project.launch("a b.csv", "--k")[:2] == (APP_STATUS, "['a b.csv', '--k']")
    assert project.launch() == (APP_STATUS, "[]", "")
    assert project.installs == 1

    assert project.launch("test", "-x")[:2] == (0, "a checkout ['-x']")
    assert project.installs == 2

    (project.folder / "pyproject.toml").write_text(PYPROJECT + "# changed\n")
    assert project.launch()[0] == APP_STATUS
    assert project.launch("test")[0] == 0
    assert project.installs == 3

    project.folder = project.folder.rename(project.folder.with_name("moved"))
    assert project.launch()[0] == APP_STATUS
    assert project.installs == 4


def test_failing_to_add_the_test_tools_leaves_the_app_working(project):
    project.launch()
    (project.folder / "fail").touch()
    status, output, notes = project.launch("test")
    assert (status, output) == (1, "")
    assert notes.splitlines()[-1].startswith("The set-up failed")
    assert project.launch() == (APP_STATUS, "[]", "")


def test_a_set_up_in_progress_is_left_alone_and_a_killed_one_starts_over(project):
    project.launch()
    half_written = project.folder / ".venv" / "half-written"
    half_written.touch()
    (project.folder / "wait").touch()
    with project.start("test") as first:
        try:
            while project.installs < 2 and first.poll() is None:
                time.sleep(0.05)
            status, _, notes = project.launch()
            assert status == 1
            assert "Another start" in notes
            assert half_written.exists()
        finally:
            first.kill()
            (project.folder / "fail").touch()
            (project.folder / "wait").unlink()
        first.communicate()  # until the orphaned pip has ended too
    (project.folder / "fail").unlink()
    assert project.launch()[0] == APP_STATUS
    assert not half_written.exists()


@on_linux
@pytest.mark.parametrize(("user", "prefix"), [(0, ""), (1000, "sudo ")])
def test_missing_packages_are_announced_and_installed(debian, monkeypatch, tmp_path, capfd, user, prefix):
    for program in ("sudo", "apt-get"):
        write_script(tmp_path / program, f'echo ran {program} "$@"')
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(debian, "is_debian", lambda: True)
    monkeypatch.setattr(debian, "QT_LIBRARIES", {"libc.so.6": "libc6", "libabsent.so.1": "libabsent1"})
    monkeypatch.setattr(debian, "FONTS", tmp_path)
    debian.install(debian.missing_to_run())
    output, notes = capfd.readouterr()
    command = f"{prefix}apt-get install --yes --no-install-recommends libabsent1 fonts-dejavu-core"
    assert notes.index(f"    {command}") < notes.index(f"ran {command}")
    assert not output


@on_linux
def test_without_sudo_the_command_is_given_for_an_administrator(debian, monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    debian.install(["libegl1"])
    assert re.search("administrator run: apt-get install .* libegl1", capfd.readouterr().err)


@on_linux
def test_the_list_of_system_libraries_covers_what_qt_loads(debian):
    def loaded_by(paths):
        listing = subprocess.check_output(["ldd", *paths], text=True)
        return dict(re.findall(r"(\S+) => (.+?)(?: \(0x|$)", listing, re.MULTILINE))

    if not debian.is_debian():
        pytest.skip("the list is for Debian and Ubuntu")
    qt = loaded_by(QT / "plugins" / "platforms" / f"libq{name}.so" for name in ("xcb", "wayland"))
    from_system = {name for name, path in qt.items() if not path.startswith(str(QT))}
    listed = from_system & debian.QT_LIBRARIES.keys()
    always_there = {"libgcc_s.so.1", "libstdc++.so.6", "libzstd.so.1", "libdl.so.2", "libpthread.so.0"}
    packaged_with_glib = {"libgthread-2.0.so.0"}
    brought_along = loaded_by(qt[name] for name in listed).keys()
    assert from_system - listed - brought_along - always_there - packaged_with_glib == set()


@on_linux
def test_every_missing_library_is_named(tmp_path):
    library = tmp_path / "libneedy.so"
    content = (QT / "lib" / "libQt6Svg.so.6").read_bytes()
    library.write_bytes(content.replace(b"libQt6Gui.", b"libGone_1.").replace(b"libQt6Core.", b"libGone_22."))
    assert loading_problem(library).startswith("Qt needs libGone_1.so.6, libGone_22.so.6, which this system")
    assert loading_problem(QT / "lib" / "libQt6Svg.so.6") is None


@on_linux
@pytest.mark.parametrize(
    ("variables", "message"), [({}, "There is no display"), ({"DISPLAY": "nonsense"}, "can't be opened")]
)
def test_a_window_without_a_display_gets_one_sentence(variables, message):
    command = [sys.executable, "-m", "knnstudio"]
    done = subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert message in line


@on_linux
def test_the_desktop_entry_is_added_and_removed(tmp_path):
    require_programs("desktop-file-validate", "update-desktop-database", "update-mime-database")
    app, data = tmp_path / "my $5 app", tmp_path / "data"
    shutil.copytree(PACKAGING / "bundle" / "linux", app / "desktop")
    (app / "desktop" / "knnstudio.svg").touch()
    script = shutil.copy(app / "desktop" / "add-to-menu.sh", app)
    variables = os.environ | {"XDG_DATA_HOME": str(data)}
    entry = data / "applications" / "knnstudio.desktop"

    subprocess.run([script], env=variables, check=True)
    subprocess.run(["desktop-file-validate", entry], check=True)
    assert f'Exec="{tmp_path}/my \\\\$5 app/knnstudio" %f' in entry.read_text()
    for kind in ("knnstudy", "knncourse"):
        assert f"application/x-{kind}:*.{kind}" in (data / "mime" / "globs2").read_text()
        assert f"application/x-{kind}=knnstudio.desktop" in entry.with_name("mimeinfo.cache").read_text()

    subprocess.run([script, "--remove"], env=variables, check=True)
    assert not list(data.rglob("*knnstud*"))
