"""PROC STANDARD: gives variables a chosen mean and standard deviation."""

import numpy as np
import pandas as pd

from julei.partition.statistics import ratio
from julei.sas.formats import WHOLE, best
from julei.sas.language.datasets import with_columns
from julei.sas.language.options import FLAG, NOT_NEGATIVE, NUMBER, OUTPUT, among
from julei.sas.language.procstep import Call, Procedure, frequencies_in
from julei.sas.listing import numbers, words
from julei.sas.procedures.means import described


def _standard(call: Call) -> None:
    options, names, freq = call.options, call.analysed(), call.frequency()
    if not options.keys() & {"mean", "std", "replace", "print"}:
        call.note(t"Without MEAN=, STD= or REPLACE, PROC STANDARD only copies the data.")

    def standardize(frame: pd.DataFrame) -> None:
        values = frame[names].to_numpy()
        counts, means, deviations = described(
            values, frequencies_in(frame, freq), options.get("vardef", 1)
        )
        if "print" in options:
            call.heading("The STANDARD Procedure")
            columns = [
                words("Name", names),
                numbers("Mean", means, best(12)),
                numbers("Standard Deviation", deviations, best(12)),
                numbers("N", counts, WHOLE),
            ]
            call.listing.table("", columns)
        new_means = options.get("mean", means)
        if "std" in options:
            stretch = np.where(deviations > 0, ratio(options["std"], deviations), 0.0)
            values = (values - means) * stretch + new_means
        elif "mean" in options:
            values = values - means + new_means
        if "replace" in options:
            values = np.where(np.isnan(values), new_means, values)
        call.output("out", with_columns(frame, dict(zip(names, values.T, strict=True))))

    call.for_each_group(standardize)
    call.store("out")


STANDARD = Procedure(
    "STANDARD",
    _standard,
    {
        "out": OUTPUT,
        "mean m": NUMBER,
        "std s": NOT_NEGATIVE,
        "vardef": among(t"DF or N", df=1, n=0),
        **dict.fromkeys(["replace", "print", "noprint"], FLAG),
    },
    ("var", "freq"),
)
