# mypy: disable-error-code="import-untyped, import-not-found"
"""What ziamath reads as it is imported: its font, and latex2mathml's symbols and version."""

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

hiddenimports = ["ziamath.fonts"]
datas = collect_data_files("ziamath") + collect_data_files("latex2mathml") + copy_metadata("latex2mathml")
