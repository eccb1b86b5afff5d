"""Writing results, against the peers' writers given the finished table. The files must agree."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.jobs import Contender, Job, Lazy, noise

jl, pd, pa, csv = Lazy("julei"), Lazy("pandas"), Lazy("pyarrow"), Lazy("pyarrow.csv")
xlsxwriter = Lazy("xlsxwriter")
FOLDER = tempfile.TemporaryDirectory()
CSV, XLSX = Path(FOLDER.name, "table.csv"), Path(FOLDER.name, "table.xlsx")


def matrix(n):
    return jl.distances(noise(n, 10))


def clusters(n):
    rows = pd.DataFrame(noise(n, 10), [f"site {i}" for i in range(n)]).add_prefix("x")
    return jl.Partition.from_labels(rows, np.arange(n) % 8)


def table_of(result):
    if isinstance(result, jl.Distances):
        return result.tables()["distances"].rename(columns=str).reset_index()
    rows, added = result.space.coordinates.table.source, result.labels_table()
    return pd.concat([rows, added.set_axis(rows.index)], axis=1).reset_index()


def with_xlsxwriter(table):
    with xlsxwriter.Workbook(XLSX, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, table.columns)
        for row, cells in enumerate(table.itertuples(index=False), 1):
            sheet.write_row(row, 0, cells)


def csv_sums(_):
    return pd.read_csv(CSV, index_col=0).sum().to_numpy()


def sheet_sums(_):
    sheets = pd.read_excel(XLSX, None, index_col=0, engine="calamine")
    return max(sheets.values(), key=len).sum().to_numpy()


def csv_job(name, data):
    return Job(
        f"write CSV of {name}",
        data,
        Contender(lambda result: jl.save(result, CSV), csv_sums),
        {"pyarrow": Contender(lambda x: csv.write_csv(pa.table(x), CSV), csv_sums, table_of)},
        1,
    )


JOBS = [
    csv_job("3,000 × 3,000 distances", partial(matrix, 3_000)),
    csv_job("1,000,000 × 10 with names and clusters", partial(clusters, 1_000_000)),
    Job(
        "write xlsx of 100,000 × 10 with names and clusters",
        partial(clusters, 100_000),
        Contender(lambda result: jl.save(result, XLSX), sheet_sums),
        {"XlsxWriter": Contender(with_xlsxwriter, sheet_sums, table_of)},
    ),
]
