"""A Dask table with its scaling fitted, and each Dask block as a `Problem`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from julei.compute.arrays import Floats, Ints
from julei.data.on_dask import BlockTable, Part, block_table
from julei.data.selection import Missing
from julei.data.table import Table
from julei.dynamic.rows.problem import Problem, distinct_rows, problem_in
from julei.dynamic.rows.sample import Sample, stacked
from julei.measure.keywords import Shared
from julei.measure.metrics import Weights
from julei.measure.on_dask import scaling_of_blocks
from julei.measure.scaling import Scaling
from julei.measure.space import Space
from julei.measure.table import without_weightless
from julei.partition.on_dask import Census, Tally, gathered
from julei.text.errors import InputError


class Placing(NamedTuple):
    """All that a worker needs to turn a Dask block into rows for the kernels."""

    scaling: Scaling
    variable_weights: Weights
    missing: Missing

    def problem(self, table: Table) -> Problem:
        return problem_in(table, 2.0, self.scaling, self.variable_weights, self.missing)

    def of(self, part: Part) -> Problem:
        problem: Problem = part.cache.get("problem") or self.problem(part.table)
        part.cache["problem"] = problem
        return problem


@dataclass(frozen=True, eq=False)
class BlockProblem:
    table: BlockTable
    placing: Placing

    @cached_property
    def probe(self) -> Problem:
        """The problem made of a few rows from every Dask block."""
        return self.placing.problem(self.table.probe)

    def gather(self, task: Any, *shared: Any, each: tuple[Any, ...] = ()) -> list[Any]:
        """Call `task(placing, *shared, part, *own)` on each part, with its `own` from `each`."""
        return self.table.parts.gather(partial(task, self.placing, *shared), *each)

    def distinct(self, most: int) -> Sample:
        """Rows that include `most` distinct ones, if the table has that many."""
        if len(distinct_rows(self.probe.sample.rows, most)) == most:
            return self.probe.sample
        return stacked(self.gather(_distinct, most))

    def checked_k(self, argument: str, k: object) -> int:
        return self.probe.checked_k(argument, k, self.distinct)

    def gathered(self, blocks: Sequence[Census]) -> tuple[Space, Ints, Floats, Tally]:
        return gathered(self.table, blocks, lambda table: self.placing.problem(table).space)


def block_problem(data: Any, shared: Shared) -> BlockProblem:
    if shared.components is not None:
        raise InputError(
            "With Dask data, `components=` is not available. If the table fits in memory, pass "
            "data.compute()."
        )
    shared = without_weightless(data, shared)
    table = block_table(data, shared)
    scaling = scaling_of_blocks(table, shared.scale)
    return BlockProblem(table, Placing(scaling, shared.variable_weights, shared.missing))


def _distinct(placing: Placing, most: int, part: Part) -> Sample:
    sample = placing.of(part).sample
    return sample.only(distinct_rows(sample.rows, most))
