"""`julei sas`: run a program, write what it made, and print its listing."""

import re
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from julei.cli.flags import ARGUMENTS, LANG, OUTPUT, RARE, READING, REQUIRED, Flag, Subcommand
from julei.cli.groups import distinct
from julei.cli.messages import note
from julei.present.formats.atomic import Writer, real, write_all
from julei.present.formats.rows import write_csv
from julei.present.outputs import writer_for
from julei.present.save import check_outputs
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase
lazy from julei.sas import Output, run_file
lazy from julei.sas.procedures.importing import imported


def _run(
    program: Path,
    data: list[str] | None = None,
    out_dir: Path | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    lang: object = None,
) -> None:
    if out_dir is not None and real(out_dir).exists() and not real(out_dir).is_dir():
        raise InputError(t"Cannot write into {out_dir}: it is not a folder.")
    given = list(map(_name_and_file, data or []))
    tables = {name: _table(file) for name, file in given}
    output = run_file(program, tables, encoding=encoding, threads=threads)
    if out_dir is not None:
        writers = _writers(output, out_dir)
        check_outputs(list(writers), program, *(file for _, file in given), *output.files_read)
        write_all(writers)
    for line in output.notes:
        note(line)
    if output.listing:
        print(output.listing)
    if out_dir is not None and writers:
        note(t"Wrote {', '.join(path.name for path in writers)} in {out_dir}.")
    elif out_dir is not None:
        note(t"Wrote nothing in {out_dir}.")
    elif any(name.startswith("tree") for name in output.figures):
        note(t"To get PROC TREE's pictures, give --out-dir.")


def _name_and_file(given: str) -> tuple[str, str]:
    name, _, file = given.partition("=")
    if not name or not file:
        raise InputError(t"--data takes NAME=FILE; got {shown(given)}.")
    return name, file


def _table(file: str) -> pd.DataFrame:
    data, notes = imported(file, "x")
    if notes:
        note(t"{file}: {' '.join(map(str, notes))}")
    return data.frame


def _writers(output: Output, folder: Path) -> dict[Path, Writer]:
    try:
        real(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            t"Cannot make the folder {folder}: {Phrase(str(error.strerror))}."
        ) from None
    writers: dict[Path, Writer] = {}
    stems = distinct(re.sub(r"[^\w.]", "_", name)[:60] for name in output.datasets)
    for stem, frame in zip(stems, output.datasets.values(), strict=True):
        writers[folder / f"{stem}.csv"] = partial(_write_data_set, frame)
    for name, figure in output.figures.items():
        writers[folder / f"{name}.png"] = writer_for(figure, folder / f"{name}.png")
    return writers


def _write_data_set(frame: pd.DataFrame, stream: BinaryIO) -> None:
    """SAS has only floats, but a cluster's number should read 3, not 3.0."""
    write_csv(frame.convert_dtypes(convert_string=False, convert_floating=False), stream)


SUBCOMMAND = Subcommand(
    [
        Flag("program", Path, Phrase("The file that holds the program."), ARGUMENTS, REQUIRED),
        Flag(
            "data",
            list[str] | None,
            Phrase("A data set that the program uses but does not make, as NAME=FILE. May repeat."),
            READING,
        ),
        Flag(
            "out_dir",
            Path | None,
            Phrase("A folder for the program's data sets, as CSV, and its trees, as pictures."),
            OUTPUT,
        ),
        Flag(
            "encoding",
            str | None,
            Phrase("The encoding of the program. By default, it is detected."),
            RARE,
        ),
        Flag(
            "threads", int | None, Phrase("The number of threads. By default, one per core."), RARE
        ),
        LANG,
    ],
    _run,
)
