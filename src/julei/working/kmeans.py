"""The tables of k-means: the first centres, then each iteration's distances, members and centres.

A row-by-row pass visits each row once, in order. So the clusters before and after the pass tell
where every row was at each visit, and with that the centres that the visited row was measured to.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.objects import for_people
from julei.dynamic.centers.means import Means, Totals, add
from julei.dynamic.result import CenteredPartition, Origin
from julei.dynamic.rows.problem import Problem
from julei.dynamic.rows.sample import scores_to
from julei.dynamic.updates.rowwise import clusters_of_seeds, first_least
from julei.dynamic.updates.run import Run
from julei.text.tables import as_step, headed_by_user
from julei.text.wording import Phrase
from julei.working.layout import Tables, braced, cluster_names, names_of
from julei.working.replay import State, replay_to

_RULES = {
    "lloyd": Phrase("These are the distances to the centres. Each row joins the nearest (*)."),
    "sequential": Phrase(
        "Each first centre is a cluster of one. The other rows in turn join the nearest centre "
        "(*), which at once moves to its cluster's mean. These are the distances at each row's "
        "turn."
    ),
    "macqueen": Phrase(
        "The rows in turn go to the nearest centre (*), and both centres are updated at once. "
        "These are the distances at each row's turn. A row that is alone stays."
    ),
    "hartigan": Phrase(
        "These are the sums of squares that a row adds to each cluster at its turn: n·d²/(n - 1) "
        "for its own, and n·d²/(n + 1) for another. It goes where that is least (*), and both "
        "centres are updated at once. A row that is alone stays."
    ),
}
_REFILLED = Phrase("A cluster was left empty, so it took the row farthest from its own centre.")


def kmeans_steps(result: CenteredPartition) -> Tables:
    replay, numbers = replay_to(result)
    origin, fit = replay.origin, replay.fit
    page = _Page(origin.problem, numbers, cluster_names(result))
    tables = {"first_centers": page.centers(origin.seeds, _opening(result, origin))}
    before = State(np.full(len(fit.labels), -1), origin.seeds)
    if replay.first and replay.states[0].is_pass:
        tables |= page.iteration(0, "lloyd", before, replay.first)
        before = replay.first
    in_passes = "hartigan" if origin.algorithm in ("auto", "hartigan") else "macqueen"
    for count, after in enumerate(replay.states, 1):
        if origin.algorithm == "sequential" and count == 1:
            tables |= page.joining(origin, after)
        else:
            tables |= page.iteration(count, in_passes if after.is_pass else "lloyd", before, after)
        before = after
    if not fit.converged or origin.limits.tol or (before.labels != fit.labels).any():
        sentences = [Phrase("The iterations stop here, and the rows go to the last centres.")]
        sentences += [_RULES["lloyd"], page.members(fit.labels)]
        distances = page.distances(fit.centers)
        tables["last_assignment"] = page.by_row(distances, fit.labels, sentences)
    return tables


def _opening(result: CenteredPartition, origin: Origin) -> list[Phrase]:
    if result.names:
        lines = [Phrase("The clusters are named as in the result.")]
    else:
        lines = [Phrase("The clusters are numbered as in the result.")]
    if origin.problem.space.axes:
        lines.append(Phrase("Centres and distances are those of the component scores."))
    elif origin.problem.coordinates.embedding.scaling.name is not None:
        lines.append(Phrase("Centres and distances are in the scaled units."))
    if origin.is_search:
        lines.append(
            Phrase(
                "The result came from a search, which is not shown. This is one ordinary run that "
                "ends in the same clusters. To choose the run yourself, set algorithm to lloyd, "
                "and init to first or to the names of rows."
            )
        )
    return lines


@dataclass(frozen=True)
class _Page:
    """Lays out a run, with its clusters under the numbers or names that the result gives them."""

    problem: Problem
    numbers: Ints
    cluster_names: list[str]  # In the result's order

    def iteration(self, count: int, rule: str, before: State, after: State) -> Tables:
        sentences = [_RULES[rule]]
        if rule == "lloyd":
            values = self.distances(before.centers)
            own = values[np.arange(len(values)), after.labels]
            if (own > values.min(axis=1) * (1 + 1e-9)).any():
                sentences.append(_REFILLED)
        else:
            values, moves = self._visits(rule == "hartigan", before, after)
            sentences += moves
        if (before.labels == after.labels).all():
            sentences.append(Phrase("No row changes cluster."))
        elif rule == "lloyd" and before.labels.min() >= 0:
            moved = braced(self._names, np.flatnonzero(before.labels != after.labels))
            sentences.append(Phrase(t"These rows change cluster: {moved}."))
        return self._pair(count, self.by_row(values, after.labels, sentences), after)

    def joining(self, origin: Origin, after: State) -> Tables:
        """The first pass of the sequential update."""
        sample, centers, sentences = self.problem.sample, origin.seeds, [_RULES["sequential"]]
        labels, totals = clusters_of_seeds(Run(sample, centers, origin.limits))
        values = np.full((len(labels), len(centers)), np.nan)
        values[labels >= 0, labels[labels >= 0]] = 0
        for row in np.flatnonzero(labels < 0):
            values[row] = self.distances(centers)[row]
            cluster = first_least(np.array([scores_to(sample, each)[row] for each in centers]))
            add(totals, cluster, sample.rows[row], sample.weights[row])
            labels[row], centers = cluster, totals.moved(centers)[0]
            name, center = self._name(cluster), self._center(centers, cluster)
            sentences.append(Phrase(t"{self._names[row]} joins {name}. Now {center}."))
        if (labels != after.labels).any():
            sentences.append(_REFILLED)
        return self._pair(1, self.by_row(values, labels, sentences), after)

    def _visits(self, is_cost: bool, before: State, after: State) -> tuple[Floats, list[Phrase]]:
        sample, centers, moves = self.problem.sample, before.centers, []
        totals, values = Means(sample, before.labels, centers).totals, self.distances(centers)
        distances = values.copy()
        for row, (old, new) in enumerate(zip(before.labels, after.labels, strict=True)):
            values[row] = self._costs(row, old, totals, centers) if is_cost else distances[row]
            if old != new:
                add(totals, old, sample.rows[row], -sample.weights[row])
                add(totals, new, sample.rows[row], sample.weights[row])
                centers = totals.moved(centers)[0]
                distances = self.distances(centers)
                name, source, target = self._names[row], self._name(old), self._name(new)
                both = f"{self._center(centers, old)}, {self._center(centers, new)}"
                moves.append(Phrase(t"{name} moves from {source} to {target}. Now {both}."))
        return values, moves

    def _costs(self, row: int, own: int, totals: Totals, centers: Floats) -> Floats:
        """Summed by variable, since with missing values each has its own count."""
        sample, counts = self.problem.sample, totals.counts
        weight, changed = sample.weights[row], counts + sample.weights[row]
        changed[own] = counts[own] - weight
        factors = np.divide(counts, changed, out=np.zeros(counts.shape), where=changed > 0)
        return weight * np.nansum(factors * (sample.rows[row] - centers) ** 2, axis=1)

    def _pair(self, count: int, distances: pd.DataFrame, after: State) -> Tables:
        centers = self.centers(after.centers, [self.members(after.labels)])
        return {f"assignment_{count}": distances, f"new_centers_{count}": centers}

    def distances(self, centers: Floats) -> Floats:
        problem = self.problem
        return np.column_stack([problem.distances(scores_to(problem.sample, x)) for x in centers])

    def by_row(self, values: Floats, labels: Ints, sentences: list[Phrase]) -> pd.DataFrame:
        names = self.problem.space.objects.shown_names
        table = pd.DataFrame(values[:, self.numbers.argsort()], names, self._clusters.rename(None))
        return as_step(headed_by_user(table), sentences, enumerate(self.numbers[labels]))

    def centers(self, centers: Floats, sentences: list[Phrase]) -> pd.DataFrame:
        variables = for_people(self.problem.coordinates.table.variables.names)
        if self.problem.space.axes:
            variables = pd.Index([f"F{number + 1}" for number in range(centers.shape[1])])
        values = self._scaled(centers)[self.numbers.argsort()]
        return as_step(headed_by_user(pd.DataFrame(values, self._clusters, variables)), sentences)

    def members(self, labels: Ints) -> Phrase:
        clusters = ", ".join(
            f"{self._name(each)} = {braced(self._names, np.flatnonzero(labels == each))}"
            for each in self.numbers.argsort()
        )
        return Phrase(t"The clusters are {clusters}.")

    def _scaled(self, centers: Floats) -> Floats:
        """In the scaled units, or as scores where principal components are clustered."""
        if self.problem.space.axes:
            return centers
        return self.problem.located(centers) + self.problem.coordinates.embedding.offset

    def _center(self, centers: Floats, cluster: int) -> str:
        values = ", ".join(f"{value:.6g}" for value in self._scaled(centers)[cluster])
        return f"c({self._name(cluster)}) = ({values})"

    def _name(self, cluster: int) -> str:
        return self.cluster_names[self.numbers[cluster]]

    @property
    def _clusters(self) -> pd.Index:
        return pd.Index(map(self._name, self.numbers.argsort()), name="cluster")

    @property
    def _names(self) -> list[str]:
        return names_of(self.problem.space.objects)
