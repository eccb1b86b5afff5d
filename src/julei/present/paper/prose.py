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
from julei.compute.arrays import Floats, Ints
from julei.data.objects import for_people
from julei.measure.metrics import FOR_CATEGORIES
from julei.measure.space import Space
from julei.partition.partition import Partition
from julei.partition.squares import WithSquares
from julei.partition.tables import by_cluster
from julei.present.analysis import Analysis
from julei.present.paper.blocks import Sentence
from julei.present.paper.materials import on_components, on_description, on_table
from julei.present.paper.retelling import in_prose, listed
from julei.present.traits import NOTABLE, Standard, means_and_gaps, table_of_rows
from julei.text.tables import number_text, texts
from julei.text.wording import Phrase, current_language, language, term
lazy from julei.assess.advice import Advice
lazy from julei.assess.compare import Comparison
lazy from julei.assess.profiles.description import Description
lazy from julei.assess.transitions import Transitions
lazy from julei.fuzzy.equivalence import FuzzyTree
lazy from julei.hierarchy.tree.tree import Tree
lazy from julei.measure.principal.components import Components
lazy from julei.ordered.segmentation import Segmentation
lazy from julei.partition.plain import GivenClasses

_FACTS = ("Variables (", "Distance: ", "Measure: ")
_RETOLD = ("Variables (", "R² = ", "Variable {name} car")
_GO_WITHOUT_SAYING = ("Sums of squares are those of the space", "Names of the rows", "Loss, ")
_MOST_TRAITS = 4  # Variables that are named for one cluster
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
    software = Sentence(Phrase(t"All computations were made with Julei {julei.__version__}."))
    if _is_only_findings(analysis):
        return [*map(Sentence, _methods_without_data(analysis)), software]
    lines = analysis.result.summary()[1:]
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
            sections[0 if line.template.startswith("Constant, ") else section].append(line)
    words = [
        *_data(space, facts, on_data),
        *(_scaling(scaling.values["how"], space) if scaling else ()),
        *(() if isinstance(analysis.result, Components) else on_components(space)),
    ]
    later = [*map(in_prose, on_scaling), *_distance(facts), *_method(analysis)]
    later += map(in_prose, on_method)
    sentences = list(map(Sentence, words + later))
    if on_scaling:
        sentences[len(words)] = Sentence(later[0], ("eigenvalues", "loadings", "scree"))
    numbering = [Sentence(analysis.numbering)] if analysis.numbering else []
    return [*sentences, *_choice_of_k(analysis), *numbering, software]


def _methods_without_data(analysis: Analysis) -> list[Phrase]:
    match analysis.result:
        case Description() as description:
            return list(on_description(description))
        case Transitions() as transitions:
            return list(map(in_prose, transitions.summary()[:-1]))
        case Advice() as advice:
            words = Phrase(
                "The number of clusters was chosen by comparing criteria for each number."
            )
            return [words, *advice.notes]
    return []


def findings(analysis: Analysis) -> list[Sentence]:
    """The sizes of the clusters, and how well they are separated."""
    grouping = analysis.grouping or analysis.partition
    if grouping is None:
        return _findings_without_clusters(analysis)
    objects, space = _objects(grouping.space), grouping.space
    is_whole = grouping.head_counts.sum() >= space.objects.represented
    words = _sizes(grouping.sizes, objects, None if is_whole else _total(space))
    cites = ("history", "levels", "edges", "members", "runs", "classes", "dendrogram", "segments")
    sentences = [Sentence(words, (*cites, "coniss")), *_zones(analysis)]
    if isinstance(grouping, WithSquares) and pd.notna(grouping.pseudo_f):
        words = Phrase(
            t"Differences between the clusters account for {grouping.r2:.1%} of the total sum of "
            t"squares, and the pseudo F statistic is {number_text(grouping.pseudo_f, '.2f')}."
        )
        sentences.append(Sentence(words, ("indices", "scatter")))
    if grouping is not analysis.result:  # Otherwise the methods paragraph has them.
        lines = [x for x in grouping.findings() if not x.template.startswith(("R² = ", "Loss, "))]
        sentences += (Sentence(in_prose(line)) for line in lines)
    return sentences


def _findings_without_clusters(analysis: Analysis) -> list[Sentence]:
    result, lines = analysis.result, analysis.result.summary()
    if isinstance(result, Description):
        return [Sentence(_sizes(result.sizes, Phrase("observations")), ("mean_sd", "crosstabs"))]
    if isinstance(result, Transitions):
        return retold(lines[-1:])
    if isinstance(result, Advice):
        return retold(lines[:2])
    if _is_only_findings(analysis):
        return retold(lines)
    return retold([lines[0], *_found_by_components(analysis)])


def _total(space: Space) -> float:
    objects = space.objects
    return objects.represented if objects.freq is None else objects.total


def _sizes(sizes: Floats | Ints, objects: Phrase, total: float | None = None) -> Phrase:
    """`total` is given if some of the objects are in no cluster."""
    count, k = sizes.sum(), len(sizes)
    if total is None or total <= count:
        who = Phrase(t"The {count:,.15g} {objects}")
    else:
        who = Phrase(t"Of the {total:,.15g} {objects}, {count:,.15g}")
    if k == 1:
        return Phrase(t"{who} form a single cluster.")
    if k <= _MOST_DESCRIBED:
        each = listed([f"{size:,.15g}" for size in sizes])
        return Phrase(t"{who} fall into {k} clusters, with {each} members.")
    return Phrase(
        t"{who} fall into {k:,} clusters, with {sizes.min():,.15g} to {sizes.max():,.15g} members."
    )


def zones(analysis: Analysis) -> pd.DataFrame | None:
    """Where each cluster begins and ends, if the clusters are runs of consecutive rows."""
    grouping = analysis.grouping
    if grouping is None or not analysis.is_sequence:
        return None
    if (runs := grouping.highlights().get("runs")) is not None:
        return runs
    names = grouping.space.objects.shown_names
    first, last = (texts(names[[rows[end] for rows in grouping.positions]]) for end in (0, -1))
    return grouping.named(by_cluster({"from": first, "to": last, "size": grouping.sizes}))


def _zones(analysis: Analysis) -> Iterator[Sentence]:
    runs = zones(analysis)
    if runs is not None and 1 < len(runs) <= _MOST_DESCRIBED:
        ends = zip(runs["from"], runs["to"], strict=True)
        spans = listed([str(Phrase(t"from {first} to {last}")) for first, last in ends])
        yield Sentence(Phrase(t"These zones run {spans}."))


def is_coniss(result: object) -> bool:
    """Ward's method, merging only neighbours, is known by this name."""
    with language("en"):
        return isinstance(result, Tree) and result.ordered and str(result.method).startswith("ward")


def portraits(partition: Partition) -> list[Sentence]:
    """The variables in which each cluster's mean stands out."""
    table = table_of_rows(partition)
    if table is None or not 1 < partition.k <= _MOST_DESCRIBED:
        return []
    variables = for_people(table.variables.names)
    if not (names := texts(variables[Standard.of(partition.space).columns])):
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
    title, *lines = map(in_prose, summary)
    if not str(title).endswith((".", "。")):
        title = Phrase(t"{title}{'。' if current_language() == 'zh' else '.'}")
    return [Sentence(words) for words in (title, *lines)]


def _found_by_components(analysis: Analysis) -> list[Phrase]:
    """For principal components, what the summary says after the scaling is their results."""
    if not isinstance(analysis.result, Components):
        return []
    lines = analysis.result.summary()
    return list(dropwhile(lambda line: not line.template.startswith("Scaling: "), lines))[1:]


def _is_only_findings(analysis: Analysis) -> bool:
    """Whether its summary tells nothing of the data, as for advice on k or transitions."""
    lines = analysis.result.summary()
    return not any(line.template.startswith(("Scaling: ", "Distance: ")) for line in lines)


def _space_of(analysis: Analysis) -> Space | None:
    result = analysis.result
    if isinstance(result, Comparison):
        result = next(iter(result.trees.values()))
    holder = analysis.grouping or result
    return getattr(holder, "space", None)


def _objects(space: Space) -> Phrase:
    return Phrase("observations") if space.objects.of == "rows" else Phrase(space.objects.of)


def _data(space: Space | None, facts: dict[str, object], notes: list[Phrase]) -> Iterator[Phrase]:
    if space is not None and space.coordinates is not None:
        yield from on_table(space, notes)
        return
    if "names" in facts:
        yield Phrase(t"The variables in the analysis were {facts['names']}.")
    elif space is not None:
        yield Phrase(t"The data were a matrix for {len(space):,} {_objects(space)}.")
    yield from map(in_prose, notes)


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
    elif is_coniss(result):
        yield Phrase(
            "The sequence was then divided into zones by constrained incremental sum of squares "
            "clustering (CONISS), which is Ward's method with only neighbours allowed to merge."
        )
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
        elif (ratio := analysis.asked.get("inconsistency")) is not None:
            words = Phrase(
                t"By Zahn's rule, each edge over {ratio:g} times as long as those nearby was cut, "
                t"which gave k = {k:,}."
            )
        elif "k" in analysis.asked:
            words = Phrase(t"The number of clusters was set to {k:,}.")
        else:
            words = Phrase(t"The number of clusters was {k:,}.")
        yield Sentence(words)
        if (least := analysis.asked.get("min_size", 1)) > 1:
            words = Phrase(
                t"Only groups of at least {least:,} members counted as clusters, and the members "
                t"of smaller ones were left unassigned."
            )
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
