"""Parquet files as one Dask table."""

from typing import Any

lazy import dask.dataframe as dd
lazy import fsspec
lazy from pyarrow import parquet, types

from julei.cli.messages import note, with_flags
from julei.data.files.layout.names import named
from julei.data.on_dask import first_rows
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

_EXTENSIONS = (".parq", ".parquet", ".pq")  # Dask reads these files from a folder.


def read_parts(pattern: str, reading: dict[str, Any]) -> tuple[Any, list[str], tuple[str, ...]]:
    """The table, the columns that `read` would take for row names, and how it was read."""
    if "where" in reading:
        raise InputError("--where cannot be used with --scheduler. Filter the files first.")
    if unused := reading.keys() - {"id", "na"}:
        raise InputError(t"`{min(unused)}=` does not apply to Parquet files.")
    _check_alike(pattern)
    frame, said = dd.read_parquet(pattern), list[Phrase]()
    head, id = first_rows(frame), reading.get("id")
    if head.empty:
        raise InputError(t"Cannot read {pattern}: it has no rows.")
    has_names = head.index.name is not None and id is None
    index = head.index if has_names else named(head, list(head), id, said).index
    # Keep only the notes on row names. The others would hold only for these first rows.
    notes = [with_flags(str(each)) for each in said if "`id=`" in each.template]
    if notes:
        note(" ".join(notes))
    size = Phrase(
        "Read {file}: {blocks:,} blocks, {columns:,} columns.",
        file=pattern, blocks=frame.npartitions, columns=frame.shape[1],
    )  # fmt: skip
    return frame, [name for name in index.names if name in frame.columns], (str(size), *notes)


def _check_alike(pattern: str) -> None:
    """Dask reads every file by the first one's columns, and would ignore any other column."""
    kinds = _kinds_by_file(pattern)
    first = next(iter(kinds))
    for path, own in kinds.items():
        for name in [*kinds[first], *own]:
            if name not in own or name not in kinds[first]:
                has, lacks = (path, first) if name in own else (first, path)
                raise InputError(t"{has} has a column {shown(name)}, but {lacks} has not.")
    for name in kinds[first]:
        files = {own[name]: path for path, own in kinds.items() if own[name]}
        if len(files) > 1:
            raise InputError(
                t"Column {shown(name)} holds numbers in {files['numbers']}, "
                t"but other values in {files['other']}."
            )


def _kinds_by_file(pattern: str) -> dict[str, dict[str, str]]:
    kinds, path = {}, pattern
    try:
        system, _, matches = fsspec.get_fs_token_paths(pattern)
        for match in matches:
            for path in system.find(match):
                if path == match or path.endswith(_EXTENSIONS):
                    schema = parquet.read_schema(path, filesystem=system)
                    fields = (each for each in schema if not each.name.startswith("__"))
                    kinds[path] = {each.name: _kind(each.type) for each in fields}
    except (OSError, ValueError, ImportError) as error:
        reason = str(error).strip().splitlines()[-1].rstrip(".")
        raise InputError(
            t"Cannot read {path} ({reason}). With --scheduler, name Parquet files."
        ) from None
    if not kinds:
        raise InputError(t"Cannot read {pattern}: it matches no Parquet file.")
    return kinds


def _kind(arrow_type: Any) -> str:
    """Whether a column holds "numbers" or "other" values. Empty if it has no values."""
    is_number = types.is_integer, types.is_floating, types.is_decimal, types.is_boolean
    if any(test(arrow_type) for test in is_number):
        return "numbers"
    return "" if types.is_null(arrow_type) else "other"
