"""`julei sas`: run a program, write what it made, and print its listing."""

import re
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import pandas as pd
from cyclopts import Parameter

from julei.cli.groups import distinct
from julei.cli.messages import note, with_flags
from julei.present.formats.atomic import Writer, real, write_all
from julei.present.formats.rows import write_csv
from julei.present.save import check_outputs, writer_for
from julei.text.errors import InputError, shown

if TYPE_CHECKING:
    from julei.sas import Output


def sas(
    program: Path,
    /,
    *,
    data: Annotated[list[str] | None, Parameter(consume_multiple=False)] = None,
    out_dir: Path | None = None,
    encoding: str | None = None,
    threads: int | None = None,
) -> None:
    """Run a SAS program that uses PROC CLUSTER, TREE, FASTCLUS or VARCLUS.

    Parameters
    ----------
    program
        The file that holds the program.
    data
        A data set that the program uses but does not make, as NAME=FILE. May repeat.
    out_dir
        A folder for the program's data sets, as CSV, and its trees, as pictures.
    encoding
        That of the program. By default, one of UTF-8, UTF-16, GBK and cp1252 is recognised.
    threads
        How many threads to use. By default, one per core. It never changes the result.
    """
    from julei.sas import run_file  # Only this subcommand should wait for the parser.

    if out_dir is not None and real(out_dir).exists() and not real(out_dir).is_dir():
        raise InputError(f"Cannot write into {out_dir}: it is not a folder.")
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
    if out_dir is not None:
        note(f"Wrote {', '.join(path.name for path in writers) or 'nothing'} in {out_dir}.")
    elif any(name.startswith("tree") for name in output.figures):
        note("To get PROC TREE's pictures, give --out-dir.")


def _name_and_file(given: str) -> tuple[str, str]:
    name, _, file = given.partition("=")
    if not name or not file:
        raise InputError(f"--data takes NAME=FILE; got {shown(given)}.")
    return name, file


def _table(file: str) -> pd.DataFrame:
    from julei.sas.procedures.importing import imported

    data, notes = imported(file, "x")
    if notes:
        note(with_flags(f"{file}: {' '.join(notes)}"))
    return data.frame


def _writers(output: Output, folder: Path) -> dict[Path, Writer]:
    try:
        real(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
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
