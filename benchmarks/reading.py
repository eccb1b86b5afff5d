"""Reading files, against pandas told exactly how each is laid out. The numbers must agree."""

import io
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.jobs import Contender, Job, Lazy, noise

jl, pd = Lazy("julei"), Lazy("pandas")
sas = Lazy("julei.sas")


def write_csv(path, n, v, names=False, title="", footnote="", encoding="utf-8", **form):
    """In blocks, so that writing the file does not set the peak of memory."""
    with path.open("w", encoding=encoding, newline="") as file:
        file.write(title)
        for start in range(0, n, 50_000):
            block = pd.DataFrame(noise(min(n, 50_000), v).round(6) + start).add_prefix("x")
            block.index = [f"site {start + i}" for i in range(len(block))]
            block.to_csv(file, header=not start, index=names, float_format="%.6f", **form)
        file.write(footnote)


def write_xlsx(path, n, v):
    pd.DataFrame(noise(n, v)).add_prefix("x").to_excel(path, index=False, engine="xlsxwriter")


def saved(write, name):
    """The folder lasts as long as the pair does."""
    folder = tempfile.TemporaryDirectory()
    write(Path(folder.name, name))
    return Path(folder.name, name), folder


def summary(frame):
    return np.array([*frame.shape, *frame.sum()])


def job(name, write, target=0, file="table.csv", peer="read_csv", **options):
    return Job(
        f"read {name}",
        partial(saved, write, file),
        Contender(lambda saved: jl.read(saved[0]), summary),
        {
            f"pandas {peer}": Contender(
                lambda saved: getattr(pd, peer)(saved[0], **options), summary
            )
        },
        target,
    )


JOBS = [
    job("CSV 1,000,000 × 10", partial(write_csv, n=1_000_000, v=10), 0.77),
    job(
        "CSV 1,000,000 × 10 with names",
        partial(write_csv, n=1_000_000, v=10, names=True),
        0.77,
        index_col=0,
    ),
    job("CSV 250,000 × 10", partial(write_csv, n=250_000, v=10)),
    job("CSV 100 × 20,000", partial(write_csv, n=100, v=20_000)),
    job("spaced 250,000 × 10", partial(write_csv, n=250_000, v=10, sep=" "), sep=" "),
    job(
        "GBK, title, decimal commas 250,000 × 10",
        partial(
            write_csv,
            n=250_000,
            v=10,
            names=True,
            title="各站点的观测数据\n",
            footnote="数据来源：模拟\n",
            encoding="gbk",
            sep=";",
            decimal=",",
        ),
        encoding="gbk",
        sep=";",
        decimal=",",
        skiprows=1,
        nrows=250_000,
        index_col=0,
    ),
    job(
        "xlsx 50,000 × 10",
        partial(write_xlsx, n=50_000, v=10),
        file="table.xlsx",
        peer="read_excel",
        engine="calamine",
    ),
    Job(
        "read SAS DATA step 250,000 × 10",
        lambda: pd.DataFrame(noise(250_000, 10).round(6)).to_csv(
            sep=" ", header=False, index=False
        ),
        Contender(
            lambda program: sas.run(program).datasets["a"],
            summary,
            lambda lines: f"data a; input x1-x10; cards;\n{lines};",
        ),
        {
            "pandas read_csv": Contender(
                lambda lines: pd.read_csv(io.StringIO(lines), sep=" ", header=None), summary
            )
        },
    ),
]
