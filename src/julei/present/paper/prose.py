"""The paper's prose: what was done, and what was found.

The facts come from the result's summary. A line that no sentence here retells is kept as it is,
so the paper leaves out no convention.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile

import numpy as np
import pandas as pd

import julei
from julei.compute.arrays import Floats
from julei.data.objects import for_people
from julei.measure.metrics import FOR_CATEGORIES
from julei.measure.space import Space
from julei.partition.partition import Partition
from julei.partition.squares import WithSquares
from julei.present.analysis import Analysis
from julei.present.paper.blocks import Sentence
from julei.present.traits import NOTABLE, Standard, means_and_gaps, table_of_rows
from julei.text.tables import texts
from julei.text.wording import Phrase, current_language, term
lazy from julei.assess.compare import Comparison
lazy from julei.fuzzy.equivalence import FuzzyTree
lazy from julei.hierarchy.tree.tree import Tree
lazy from julei.measure.principal.components import Components
lazy from julei.ordered.segmentation import Segmentation
lazy from julei.partition.plain import GivenClasses

_FACTS = ("Variables (", "Distance: ", "Measure: ")
_RETOLD = ("Variables (", "R² = ", "Variable {name} car")
_GO_WITHOUT_SAYING = ("Sums of squares are those of the space", "Names of the rows", "Loss, ")
_MOST_NAMED, _MOST_TRAITS = 30, 4  # Variables: of the data, and of one cluster
_MOST_DESCRIBED = 12  # Clusters
_ENGLISH_NAMES = {
    "sqeuclidean": "squared Euclidean", "seuclidean": "standardized Euclidean",
    "cityblock": "city-block", "braycurtis": "Bray-Curtis", "lance": "Lance-Williams",
    "mcquitty": "McQuitty's", "ward": "Ward's", "correlation_sine": "√(1 - r²)",
    "abs_cosine": "absolute cosine", "abs_correlation": "absolute correlation",
    "max_min": "max-min", "flexible_average": "flexible average",
    **{name: name.capitalize() for name in (
        "euclidean", "chebyshev", "minkowski", "mahalanobis", "canberra", "jaccard", "gower",
        "spearman",
    )},
}  # fmt: skip


def methods(analysis: Analysis) -> list[Sentence]:
    """The data, scaling, distance, method, choice of k and software, in that order."""
    lines = [] if _is_only_findings(analysis) else _own_lines(analysis)[1:]
    lines = lines[: len(lines) - len(_found_by_components(analysis))]
    retelling = [line for line in lines if line.template.startswith(_FACTS)]
    facts = {key: value for line in retelling for key, value in line.values.items()}
    scaling = next((line for line in lines if line.template.startswith("Scaling: ")), None)
    space = _space_of(analysis)
    # A summary tells of the data, the scaling, any components, the distance, and the method.
    on_data, on_scaling, on_method = sections = [list[Phrase]() for _ in range(3)]
    section = 0 if scaling else 2
    for line in lines:
        if line.template.startswith(("Scaling: ", "Distance: ", "Measure: ")):
            section = 1 if line is scaling and facts.keys() & {"metric", "measure"} else 2
        elif not line.template.startswith(_RETOLD + _GO_WITHOUT_SAYING):
            sections[section].append(_in_prose(line))
    words = [
        *_data(space, facts),
        *on_data,
        *(_scaling(scaling.values["how"], space) if scaling else ()),
        *on_scaling,
        *_distance(facts),
        *_method(analysis),
        *on_method,
    ]
    software = Phrase(t"All computations were made with Julei {julei.__version__}.")
    sentences = [
        Sentence(x, ("eigenvalues", "loadings", "scree") if x in on_scaling[:1] else ())
        for x in words
    ]
    return [*sentences, *_choice_of_k(analysis), Sentence(software)]


def findings(analysis: Analysis) -> list[Sentence]:
    """The sizes of the clusters, and how well they are separated."""
    grouping = analysis.grouping or analysis.partition
    if grouping is None:
        lines = _own_lines(analysis)
        if not _is_only_findings(analysis):
            lines = [lines[0], *_found_by_components(analysis)]
        return retold(lines)
    count, k, sizes = int(grouping.sizes.sum()), grouping.k, grouping.sizes.tolist()
    objects = _objects(grouping.space)
    if k == 1:
        words = Phrase(t"The {count:,} {objects} form a single cluster.")
    elif k <= _MOST_DESCRIBED:
        each = listed([f"{size:,}" for size in sizes])
        words = Phrase(t"The {count:,} {objects} fall into {k} clusters, with {each} members.")
    else:
        words = Phrase(
            t"The {count:,} {objects} fall into {k:,} clusters, with {min(sizes):,} to "
            t"{max(sizes):,} members."
        )
    cites = ("history", "levels", "edges", "members", "runs", "classes", "dendrogram", "segments")
    sentences = [Sentence(words, cites)]
    if isinstance(grouping, WithSquares) and pd.notna(grouping.pseudo_f):
        words = Phrase(
            t"Differences between the clusters account for {grouping.r2:.1%} of the total sum of "
            t"squares, and the pseudo F statistic is {grouping.pseudo_f:.2f}."
        )
        sentences.append(Sentence(words, ("indices", "scatter")))
    if grouping is not analysis.result:  # Otherwise the methods paragraph has them.
        lines = [x for x in grouping.findings() if not x.template.startswith(("R² = ", "Loss, "))]
        sentences += (Sentence(_in_prose(line)) for line in lines)
    return sentences


def portraits(partition: Partition) -> list[Sentence]:
    """The variables in which each cluster's mean stands out."""
    table = table_of_rows(partition)
    if table is None or not 1 < partition.k <= _MOST_DESCRIBED:
        return []
    if not (names := Standard.of(partition.space).names):
        return []

    def notable(gaps: Floats) -> str:
        found = [names[v] for v in np.argsort(-gaps, kind="stable") if gaps[v] >= NOTABLE]
        if len(found) == len(names) > 2:
            return str(Phrase("all the variables"))
        if len(found) > _MOST_TRAITS:
            first = listed(found[: _MOST_TRAITS - 1])
            return str(Phrase(t"{len(found):,} variables (most of all {first})"))
        return listed(found) if found else ""

    opening = Phrase(
        t"A cluster is called high or low in a variable if its mean lies at least {NOTABLE} "
        t"standard deviations from that of the other observations."
    )
    sentences = [Sentence(opening, ("mean_sd", "centers", "centers_in_original_units", "profile"))]
    for name, gaps in zip(partition.shown_names, means_and_gaps(partition, table)[1], strict=True):
        who = Phrase(t"The cluster “{name}”") if partition.names else Phrase(t"Cluster {name}")
        high, low = notable(gaps), notable(-gaps)
        if high and low:
            words = Phrase(t"{who} is high in {high}, and low in {low}.")
        elif high or low:
            words = Phrase(t"{who} is high in {high}." if high else t"{who} is low in {low}.")
        else:
            words = Phrase(t"{who} is near the average in every variable.")
        sentences.append(Sentence(words))
    return sentences


def strongest(anova: pd.DataFrame | None) -> list[Sentence]:
    """The variable that best tells the clusters apart."""
    if anova is None or anova["eta2"].count() < 2:
        return []
    best = int(anova["eta2"].argmax())
    words = Phrase(
        t"By analysis of variance, the clusters differ most in {texts(anova.index)[best]}, with "
        t"η² = {anova['eta2'].iloc[best]:.3f}."
    )
    return [Sentence(words, ("anova",))]


def retold(summary: list[Phrase]) -> list[Sentence]:
    """A summary as a paragraph. Its first line is a title, which lacks a full stop."""
    title, *lines = summary
    if not str(title).endswith((".", "。")):
        title = Phrase(t"{title}{'。' if current_language() == 'zh' else '.'}")
    return [Sentence(words) for words in (title, *lines)]


def _in_prose(line: Phrase) -> Phrase:
    """A terse line of a summary as a full sentence, where there is one for it."""
    start, count, seed = map(line.values.get, ("start", "count", "seed"))
    if line.template.startswith("Start: {start} ("):
        return Phrase(
            t"The first centers were chosen by {start}, and the best of {count:,} starts was kept "
            t"(random seed {seed})."
        )
    if line.template.startswith("Start: {start}."):
        return Phrase(t"The first centers came from {start}.")
    if line.template.startswith("Converged at"):
        return Phrase(t"The algorithm converged at iteration {count:,}.")
    if line.template.startswith("Tied merges: {count:,}. As in SAS"):
        return Phrase(
            t"Where distances tied ({count:,} of the merges), the earliest rows were merged first."
        )
    return line


def _found_by_components(analysis: Analysis) -> list[Phrase]:
    """For principal components, what the summary says after the scaling is their results."""
    if not isinstance(analysis.result, Components):
        return []
    lines = analysis.result.summary()
    return list(dropwhile(lambda line: not line.template.startswith("Scaling: "), lines))[1:]


def _is_only_findings(analysis: Analysis) -> bool:
    """Whether its summary tells nothing of the data, as for advice on k or transitions."""
    lines = _own_lines(analysis)
    return not any(line.template.startswith(("Scaling: ", "Distance: ")) for line in lines)


def _own_lines(analysis: Analysis) -> list[Phrase]:
    lines = analysis.result.summary()
    return lines if analysis.numbering is None else [*lines, analysis.numbering]


def _space_of(analysis: Analysis) -> Space | None:
    result = analysis.result
    if isinstance(result, Comparison):
        result = next(iter(result.trees.values()))
    holder = analysis.grouping or result
    return getattr(holder, "space", None)


def _objects(space: Space) -> Phrase:
    return Phrase("observations") if space.objects.of == "rows" else Phrase(space.objects.of)


def _data(space: Space | None, facts: dict[str, object]) -> Iterator[Phrase]:
    if space is None or space.coordinates is None:
        if "names" in facts:
            yield Phrase(t"The variables in the analysis were {facts['names']}.")
        elif space is not None:
            yield Phrase(t"The data were a matrix for {len(space):,} {_objects(space)}.")
        return
    table = space.coordinates.table
    count, names = table.rows.represented, texts(for_people(table.variables.names))
    if len(names) == 1:
        yield Phrase(t"The data were {count:,} observations of one variable, {names[0]}.")
    elif len(names) <= _MOST_NAMED:
        yield Phrase(
            t"The data were {count:,} observations of {len(names)} variables: {listed(names)}."
        )
    else:
        yield Phrase(
            t"The data were {count:,} observations of {len(names):,} variables, from {names[0]} "
            t"to {names[-1]}."
        )


def _scaling(how: Phrase, space: Space | None) -> Iterator[Phrase]:
    if how.template.startswith("z-scores"):
        yield Phrase(
            "To remove the effect of their units, the variables were standardized to mean 0 and "
            "standard deviation 1 (z-scores)."
        )
    elif how.template != "none":
        yield Phrase(t"Before the analysis, the values were transformed to {how}.")
    elif space and space.coordinates and (dominant := space.dominant_variable):
        name = texts(for_people(space.coordinates.table.variables.names))[dominant[0]]
        yield Phrase(
            t"The variables were left in their original units, so {name} carries "
            t"{dominant[1]:.0%} of the distance."
        )
    elif space is None or space.metric not in FOR_CATEGORIES:  # Those metrics scale by themselves.
        yield Phrase("The values were used in their original units.")


def _distance(facts: dict[str, object]) -> Iterator[Phrase]:
    if "measure" in facts:
        yield Phrase(t"Similarity was measured by the {_named(facts['measure'])} coefficient.")
    elif facts.get("metric", "given") != "given":
        yield Phrase(t"Dissimilarity was measured by the {_named(facts['metric'])} distance.")


def _method(analysis: Analysis) -> Iterator[Phrase]:
    result, grouping = analysis.result, analysis.grouping
    if isinstance(grouping, GivenClasses):
        yield Phrase("The classes were given beforehand, and were evaluated as clusters.")
    elif isinstance(result, Comparison):
        names = listed([_named(name) for name in result.trees])
        yield Phrase(
            t"Hierarchical clustering was run with each of these linkages: {names}. Each tree was "
            t"cut into {result.k:,} clusters."
        )
    elif isinstance(result, FuzzyTree):
        measure = _named(result.method.values["measure"])
        yield Phrase(
            t"A fuzzy similarity matrix was built by the {measure} method, and the clusters were "
            t"read from the λ-cuts of its transitive closure."
        )
    elif isinstance(result, Components):
        yield Phrase("The variables were then summarized by principal component analysis.")
    elif isinstance(result, Tree):
        yield Phrase(
            t"The {_objects(result.space)} were then clustered hierarchically, by "
            t"{_named(result.method)}."
        )
    elif isinstance(result, Segmentation):
        yield Phrase(
            "The ordered observations were divided by Fisher's optimal partition, which finds the "
            "consecutive groups with the least total diameter."
        )
    elif isinstance(grouping, Partition):
        objects, method = _objects(grouping.space), _named(grouping.method)
        yield Phrase(t"The {objects} were then clustered by {method}.")


def _choice_of_k(analysis: Analysis) -> Iterator[Sentence]:
    advice, partition = analysis.advice, analysis.partition
    cites = ("criteria", "losses", "elbow")
    if partition is None or isinstance(partition, GivenClasses):
        return
    k = partition.k
    if advice and analysis.follows_advice:
        words = Phrase("The number of clusters was chosen by comparing criteria for each number.")
        yield Sentence(words, cites)
    else:
        if analysis.height is not None and isinstance(analysis.result, FuzzyTree):
            words = Phrase(t"The cut at λ = {1 - analysis.height:.6g} gave k = {k:,}.")
        elif analysis.height is not None:
            words = Phrase(t"The tree was cut at height {analysis.height:g}, which gave k = {k:,}.")
        elif "k" in analysis.asked:
            words = Phrase(t"The number of clusters was set to {k:,}.")
        else:
            words = Phrase(t"The number of clusters was {k:,}.")
        yield Sentence(words)
        if advice:
            words = Phrase("For comparison, criteria were computed for each number of clusters.")
            yield Sentence(words, cites)
    if advice and advice.is_weak:
        yield Sentence(
            Phrase(
                t"They show no clear groups, so the clusters only describe the data. Among two or "
                t"more clusters they favor {advice.k_if_divided:,}."
            )
        )
    elif advice:
        yield Sentence(advice.reason)


def _named(option: object) -> str:
    """A method or a metric as a paper spells it."""
    if current_language() == "zh":
        return term(str(option))
    return re.sub(r"\w+", lambda word: _ENGLISH_NAMES.get(word[0], word[0]), str(option))


def listed(items: list[str]) -> str:
    comma = "、" if current_language() == "zh" else ", "
    *first, last = items
    return str(Phrase(t"{comma.join(first)} and {last}")) if first else last
