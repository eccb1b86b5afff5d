"""`kmeans` of a Dask table, and its result."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.data.on_dask import lazily
from julei.data.table import Table
from julei.dynamic.assign.assignment import Assignment
from julei.dynamic.on_dask.lloyd import BlockRun
from julei.dynamic.on_dask.problem import BlockProblem, Placing
from julei.dynamic.on_dask.seeds import coreset_problem, is_drawn
from julei.dynamic.result import CenteredPartition
from julei.dynamic.solve.notes import method_of, notes_on
from julei.dynamic.solve.options import Options
from julei.dynamic.solve.routes import solve
from julei.dynamic.starts.choice import generator, start_for
from julei.dynamic.updates import history
from julei.dynamic.updates.batch import alternate
from julei.dynamic.updates.run import Fit, Limits
from julei.partition.numbering import appearance_order
from julei.partition.on_dask import BlockPartition, Classifier
from julei.partition.units import Units
from julei.text.errors import InputError
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CenteredBlocks(CenteredPartition, BlockPartition):
    reaches: Floats  # (k,): the largest distance to each centre, over all rows

    @property
    def distances(self) -> Any:
        """From each row to its centre, as a lazy Dask collection."""
        return lazily(self.data, partial(_distances, self.classifier), "distance")

    @property
    def largest_distances(self) -> Floats:
        return self.reaches

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {"reaches": self.reaches[order]}


def check_options(p: float, options: Options) -> None:
    if p != 2:
        raise InputError("With Dask data p must be 2, as only means can be computed in parts.")
    if options.algorithm not in ("auto", "lloyd"):
        raise InputError(
            t"The {options.algorithm} update takes the rows one by one, so it cannot run on Dask "
            t"data. Leave `algorithm=` out."
        )
    is_drawn(options.init)


def kmeans_of_blocks(problem: BlockProblem, k: int, options: Options) -> CenteredBlocks:
    seeds, how, search = _start(problem, k, options)
    run = BlockRun(problem, seeds, options.limits)
    alternate(run, run)
    fit, probe = run.finish(), problem.probe
    if search is not None:
        fit = replace(history.continued(search, fit), is_exact=search.is_exact)
    order = appearance_order(fit.labels, k) if is_drawn(options.init) else np.arange(k)
    numbers, embedding = np.argsort(order), probe.coordinates.embedding
    tally = run.tally.merged(numbers)
    original = tally.in_units(Units.ORIGINAL, embedding).means
    centers, scaling = probe.located(fit.centers[order]), embedding.scaling
    if scaling.is_linear:
        original = scaling.restored(centers)
    classify = partial(nearest, problem.placing, fit.centers, numbers)
    return CenteredBlocks(
        space=run.space, assigned=numbers[fit.labels],
        method=method_of(2, "lloyd"), p=2.0, fitted_centers=centers,
        located_seeds=probe.located(fit.seeds[order]), original_centers=original,
        own_distances=run.distances, moments=tally.moments[0], fitted_loss=fit.loss,
        losses=fit.losses, shifts=fit.shifts[:, order], converged=fit.converged,
        notes=tuple(notes_on(fit, how)), data=problem.table.data,
        classifier=Classifier(problem.table.reading, classify, ["distance"]), tally=tally,
        reaches=run.largest_distances[order], is_exact=fit.is_exact,
    )  # fmt: skip


def _start(problem: BlockProblem, k: int, options: Options) -> tuple[Floats, Phrase, Fit | None]:
    """The first centres for all rows, how they were chosen, and any search that led to them."""
    random = generator(options.seed)
    if not is_drawn(options.init):
        start = start_for(problem.probe, k, options.init)
        start.count(options.n_init, 1)
        return start.draw(random), start.note, None
    draw, how = coreset_problem(problem, k, random)
    searching = replace(options, algorithm="auto", limits=Limits(1000))
    fit, how_exactly, _ = solve(draw, k, searching)
    if len(draw.sample.rows) == problem.table.counts.sum():
        return fit.centers, how_exactly if fit.is_exact else how, fit
    if fit.is_exact:  # Exact only for the sample, so the centres are just a start.
        return fit.centers, how, None
    factor = problem.probe.space.objects.total / draw.sample.weights.sum()
    return fit.centers, how, history.estimated(fit, factor)


def nearest(placing: Placing, centers: Floats, numbers: Ints, table: Table) -> tuple[Ints, Floats]:
    """Labels and distances. `centers` keep the run's order, so that ties break as they did."""
    problem = placing.problem(table)
    assignment = Assignment(problem.sample, centers)
    return numbers[assignment.labels], problem.distances(assignment.scores())[:, None]


def _distances(classifier: Classifier, block: Any) -> Floats:
    return classifier.details_of(block)[:, 0]
