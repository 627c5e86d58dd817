"""The valid files that the fuzzer damages."""

import datetime
import gzip
from dataclasses import replace

from knnstudio.data.generators import GENERATORS, default_recipe, generate
from knnstudio.engine.params import Params
from knnstudio.engine.progress import drain
from knnstudio.study.canvas.projection import RowRef
from knnstudio.study.files.writing import save_study
from knnstudio.study.study import Pin, Study
from knnstudio.study.view_state import ViewState
from tests.data.tables.formats.workbooks import WRITERS
from tests.fuzz.archives import unzipped, zipped
from tests.tables import patients, study_of, written


def write_originals(folder):
    """Their paths, by format."""
    frame = patients(24)
    frame.insert(1, "seen", [datetime.date(2024, 1, 1 + day) for day in range(len(frame))])
    frame.insert(2, "smokes", frame["age"] % 2 == 0)
    plain = written(frame, folder / "plain.csv")
    dressed = "Größe;;\r\n\r\n" + frame.to_csv(sep=";", decimal=",", quoting=1, index=False) + "Total;24\n"
    (folder / "dressed.csv").write_bytes(dressed.encode("cp1252"))
    frame.to_csv(folder / "wide.tsv", sep="\t", encoding="utf-16")
    (folder / "spaced.txt").write_text(frame.to_string(header=False, index=False))
    (folder / "packed.csv.gz").write_bytes(gzip.compress(plain.read_bytes(), mtime=0))

    rows = [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
    for suffix, save in WRITERS.items():
        save(folder / f"book.{suffix}", {"Cover": [["Survey", datetime.time(9, 30)]], "Data": rows})

    studies = [study_of(plain), study_of(plain).with_group("patient_id"), study_of(plain, "age")]
    for generator in GENERATORS:
        dataset = generate(replace(default_recipe(generator), n=24))
        dataset = dataset.with_points(dataset.x[:2] / 3, dataset.y[:1].repeat(2))
        studies.append(replace(Study.of(dataset), k=3, pins=(Pin(3),), picked=Params()))
    view_state = ViewState("explore", (0.0, 1.0, -5.0, 5.0), RowRef(4), (0.5, 0.5), strokes=(((0.1, 0.2),),))
    for at, study in enumerate(studies):
        drain(save_study(folder / f"{at:02}.knnstudy", study, view_state))

    paths = sorted(folder.iterdir())
    for path in paths:
        if path.read_bytes().startswith(
            b"PK"
        ):  # without their dates, so that a seed always gives the same files
            members = unzipped(path.read_bytes())
            members.pop("docProps/core.xml", None)
            path.write_bytes(zipped(members))
    return {suffix: [p for p in paths if p.suffix == suffix] for suffix in sorted({p.suffix for p in paths})}
