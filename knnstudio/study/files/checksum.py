"""A checksum of a study file's content, which tells whether it has changed on disk."""

import zipfile
from pathlib import Path


def archive_checksum(archive: zipfile.ZipFile) -> str:
    """From the CRCs in the archive's directory, so it is quick at any size and ignores timestamps."""
    return " ".join(f"{member.CRC:08x}" for member in archive.infolist())


def file_checksum(path: Path) -> str | None:
    """The checksum of the study file at `path`; None where there is no file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive_checksum(archive)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return "unreadable"
