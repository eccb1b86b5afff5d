"""The outline of the paper, which Word and LaTeX share."""

from collections.abc import Iterator, Sequence
from itertools import count

import pandas as pd

from julei.present.analysis import Analysis
from julei.present.drawing.look import current_look
from julei.present.figures import Drawing, drawing_of, figures_of
from julei.present.handout import Handout
from julei.present.paper import prose
from julei.present.paper.blocks import Block, Exhibit, Heading, Paragraph, Picture, Sentence
from julei.present.paper.retelling import in_prose, spanned
from julei.present.paper.tables import BY_MERGE, chosen, paper_table
from julei.present.traits import table_of_rows
from julei.text.tables import is_step, sentences_of
from julei.text.wording import Phrase, heading
lazy from julei.assess.compare import Comparison
lazy from julei.measure.principal.components import Components
lazy from julei.present.panel import Panel

# These are drawn wherever they suit, and so is the main figure.
_ALWAYS_DRAWN = ("dendrogram", "segments", "scatter", "profile", "scree")
# These show the same as a usual figure, which is then left out.
_REPLACES = {
    "coniss": ("dendrogram", "segments"),
    "dendrogram-sideways": ("dendrogram",),
    "segments-downward": ("segments",),
}
_ON_CHOOSING_K = ("criteria", "picks", "losses", "elbow")  # The methods cite these.
_ON_COMPONENTS = ("eigenvalues", "loadings", "scree")


def outline(analysis: Analysis, figures: Sequence[str] = ()) -> list[Block]:
    """The named `figures` are drawn as well as the usual ones."""
    paper = _Paper(analysis, figures)
    result = analysis.result
    methods, results = paper.panel(result) if isinstance(result, Panel) else paper.single()
    is_components = isinstance(result, Components)
    usual = Phrase("Principal component analysis" if is_components else "Cluster analysis")
    return [
        Heading(str(current_look().title or usual), 0),
        Heading(str(Phrase("Data and methods")), 1),
        *methods,
        Heading(str(Phrase("Results")), 1),
        *results,
    ]


class _Paper:
    """Builds the two sections, and numbers the tables and figures in the order that they appear."""

    def __init__(self, analysis: Analysis, figures: Sequence[str]) -> None:
        self.figures = list(dict.fromkeys(figures))
        self.handout = Handout(analysis)
        self.analysis = self.handout.analysis
        self.table_numbers, self.picture_numbers = count(1), count(1)

    def single(self) -> tuple[list[Block], list[Block]]:
        analysis, tables = self.analysis, self.handout.tables()
        if (zones := prose.zones(analysis)) is not None:
            tables = {key: x for key, x in tables.items() if key != "members"} | {"runs": zones}
        frames, drawings = chosen(tables), self._drawings()
        steps = {key: frames.pop(key) for key in list(frames) if is_step(frames[key])}
        early = (*_ON_COMPONENTS, *_ON_CHOOSING_K) if analysis.partition else ()
        first = self._exhibits({key: frames.pop(key) for key in early if key in frames}, {})
        drawings = {key: drawings[key] for key in (*early, *drawings) if key in drawings}
        rest = self._exhibits(frames, drawings, self.handout.notes)
        methods = prose.methods(analysis)
        portraits = prose.portraits(analysis.grouping) if analysis.grouping else []
        texts = [prose.findings(analysis), portraits + prose.strongest(tables.get("anova"))]
        opening, *results = _paragraphs([methods, *texts], [*first, *rest])
        return [opening, *first], [*results, *rest, *self._working(steps)]

    def _drawings(self) -> dict[str, Drawing]:
        analysis, drawings = self.analysis, figures_of(self.analysis)
        if isinstance(analysis.result, Comparison):  # Each of its trees is drawn already.
            named = [name for name in self.figures if name != "dendrogram"]
            return drawings | {name: drawing_of(analysis, name) for name in named}
        names = [key for place, key in enumerate(drawings) if not place or key in _ALWAYS_DRAWN]
        if names[:1] != ["criteria"] and _has_elbow(analysis):  # The table has the other criteria.
            names.append("elbow")
        grouping = analysis.grouping
        if prose.is_coniss(analysis.result) and grouping and table_of_rows(grouping):
            names.insert(0, "coniss")
        replaced = {old for name in (*names, *self.figures) for old in _REPLACES.get(name, ())}
        names = [name for name in names if name not in replaced] + self.figures
        return {name: drawing_of(analysis, name) for name in names}

    def panel(self, panel: Panel) -> tuple[list[Block], list[Block]]:
        """What holds for every group goes in the methods. Each group then gets a paragraph."""
        said = {group: prose.methods(each) for group, each in panel.analyses.items()}
        shared = set.intersection(*({str(x.words) for x in own} for own in said.values()))
        groups = spanned(list(said))
        methods = [
            Sentence(Phrase(t"The analysis was run separately for each {panel.by}: {groups}.")),
            *map(Sentence, panel.on_skipped()),
            *(x for x in next(iter(said.values())) if str(x.words) in shared),
        ]
        texts = []
        for group, each in panel.analyses.items():
            own = [x for x in said[group] if str(x.words) not in shared] + prose.findings(each)
            first, *others = (sentence.words for sentence in own)
            words = [Phrase(t"Where {panel.by} is {group}: {first}"), *others]
            texts.append(list(map(Sentence, words)))
        frames, notes = panel.for_paper()
        moves = panel.transitions.highlights() if panel.transitions else {}
        if panel.transitions:
            texts.append(prose.retold(panel.transitions.summary()))
        frames = moves | chosen(
            {key: x for key, x in frames.items() if key not in (*moves, *BY_MERGE)}
        )
        exhibits = self._exhibits(frames, figures_of(self.analysis), notes)
        for name in (name for name in self.figures if name != "transitions"):
            for group, each in panel.analyses.items():
                caption = str(Phrase(t"{_caption(name, each)} ({panel.by} = {group})"))
                number = next(self.picture_numbers)
                exhibits.append(Picture(name, number, caption, drawing_of(each, name)))
        opening, *results = _paragraphs([methods, *texts], exhibits)
        return [opening], [*results, *exhibits]

    def _exhibits(
        self,
        frames: dict[str, pd.DataFrame],
        drawings: dict[str, Drawing],
        on_tests: Sequence[Phrase] = (),
    ) -> list[Exhibit]:
        on_tests = list(map(in_prose, on_tests))
        tested = "anova" if "anova" in frames else "crosstabs"
        tables = [
            paper_table(key, next(self.table_numbers), frame, on_tests if key == tested else ())
            for key, frame in frames.items()
        ]
        pictures = [
            Picture(key, next(self.picture_numbers), _caption(key, self.analysis), draw)
            for key, draw in drawings.items()
        ]
        return [*tables, *pictures]

    def _working(self, steps: dict[str, pd.DataFrame]) -> Iterator[Block]:
        if steps:
            yield Heading(str(Phrase("The working, step by step")), 1)
        for key, frame in steps.items():
            yield paper_table(key, next(self.table_numbers), frame)
            if sentences := sentences_of(frame):
                yield Paragraph(list(map(Sentence, sentences)), [])


def _has_elbow(analysis: Analysis) -> bool:
    if analysis.advice is None:
        return False
    return bool((analysis.advice.values.filter(["loss", "r2"]).count() > 2).any())


def _paragraphs(texts: list[list[Sentence]], exhibits: list[Exhibit]) -> list[Paragraph]:
    """A last sentence cites the tables and figures that no other does."""
    texts = list(filter(None, texts))
    cited = {key for text in texts for sentence in text for key in sentence.cites}
    if keys := tuple(each.key for each in exhibits if each.key not in cited):
        texts[-1] = [*texts[-1], Sentence(Phrase("Details are given below."), keys)]
    return [Paragraph(text, exhibits) for text in texts]


def _caption(key: str, analysis: Analysis) -> str:
    if isinstance(analysis.result, Comparison) and key in analysis.result.trees:
        return str(Phrase("Dendrogram by {method} linkage", method=key))
    captions = {
        "criteria": Phrase("Criteria plotted against the number of clusters"),
        "elbow": Phrase("Variation within the clusters, against their number"),
        "scatter": Phrase("Scatter plot of the clusters"),
        "profile": Phrase("Profile of each cluster's means"),
        "coniss": Phrase("CONISS diagram: the variables down the sequence, the zones and the tree"),
        "clustermap": Phrase("Heatmap with the dendrograms of the rows and the variables"),
    }
    kind = key.partition("-")[0]  # As in "scatter-3d"
    return str(captions.get(kind) or heading(kind))
