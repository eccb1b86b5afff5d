"""The terse lines of a summary, retold as the full sentences of a paper."""

import re
from copy import copy

from julei.text.wording import Phrase, current_language

_LONG_LATIN_RUN = re.compile(r"[!-~、]{17}")

# By the template of the terse line. Each sentence has the same blanks as its line.
SENTENCES = {
    "Identifiers, so only carried along: {names}.": Phrase(
        "Identifiers ({names}) were not used as variables."
    ),
    "Positions of the rows, so only carried along: {names}.": Phrase(
        "The positions of the rows ({names}) were not used as variables."
    ),
    "Totals of other columns, so only carried along: {names}.": Phrase(
        "Totals of other columns ({names}) were not used as variables."
    ),
    "Results of an earlier clustering, so only carried along: {names}.": Phrase(
        "The results of an earlier clustering ({names}) were not used as variables."
    ),
    "The same in every row kept, so only carried along: {names}.": Phrase(
        "Columns with one value in all these rows ({names}) were not used as variables."
    ),
    "Ordered categories, so only carried along: {names}. To cluster on their codes, name "
    "them in `columns=`.": Phrase("Ordered categories ({names}) were not used as variables."),
    "Categories, so only carried along: {names}.": Phrase(
        "Categories ({names}) were not used as variables."
    ),
    "Not numbers, so only carried along: {names}.": Phrase(
        "Columns that are not numeric ({names}) were not used as variables."
    ),
    "Excluded: {names}.": Phrase("The analysis excluded {names}."),
    "Rows kept ({kept:,} of {total:,}): {conditions}.": Phrase(
        "Of the {total:,} rows in the file, those with {conditions} were selected, {kept:,} in all."
    ),
    "Rows of the file that were not read as data: {names}.": Phrase(
        "Some rows of the file ({names}) were not read as data."
    ),
    "Columns of the file that were not read as data: {names}.": Phrase(
        "Some columns of the file ({names}) were not read as data."
    ),
    "The frequencies add up to {total:,.0f}.": Phrase(
        "Each object was weighted by its frequency, and the frequencies add up to {total:,.0f}."
    ),
    "Left out ({count:,}): {names}.": Phrase(
        "The analysis left out {count:,} of the rows ({names})."
    ),
    "Rows left out: {count:,}.": Phrase("The analysis left out {count:,} of the rows."),
    "Weights of the variables: {weights}.": Phrase("The weights of the variables were {weights}."),
    "Constant, so counting only in the divisor: {names}.": Phrase(
        "Constant variables ({names}) count only in the divisor of the distance."
    ),
    "Constant, so adding nothing to any distance: {names}.": Phrase(
        "Constant variables ({names}) add nothing to any distance."
    ),
    "KMO = {}. Bartlett's test of sphericity: χ² = {}, df = {}, p {}.": Phrase(
        "The KMO measure of sampling adequacy was {}, and Bartlett's test "
        "of sphericity gave χ² = {}, df = {}, p {}."
    ),
    "KMO and Bartlett's test are undefined, as the correlation matrix is singular: among "
    "{}, one variable follows exactly from others. The components are still valid. To get "
    "the tests, leave it out with `exclude=`.": Phrase(
        "KMO and Bartlett's test are undefined, as the correlation matrix is singular: among "
        "{}, one variable follows exactly from others."
    ),
    "Principal components kept: {} of {} ({}), with {} of the variance.": Phrase(
        "The analysis kept {} of the {} principal components ({}), accounting for {} of the "
        "total variance."
    ),
    "Distances are between the components' scores, each with variance 1.": Phrase(
        "Their scores, standardized to variance 1, then took the place of the variables."
    ),
    "Distances are between the components' scores, each with its eigenvalue as its "
    "variance.": Phrase(
        "Their scores then took the place of the variables, each with its eigenvalue as its "
        "variance."
    ),
    "Principal components of {} rows, from the {}": Phrase(
        "The principal components of the {} observations were extracted from the {}."
    ),
    "Rotation: varimax, with Kaiser normalisation. Scores have mean 0 and variance 1, as in"
    " SPSS.": Phrase(
        "The components were rotated by varimax with Kaiser normalisation, and their scores "
        "have mean 0 and variance 1."
    ),
    "Composite score: {}. The weights are the components' shares of the variance that is "
    "kept.": Phrase(
        "The composite score is {}, where the weights are the components' shares of the "
        "variance that is kept."
    ),
    "Rows still farther than R from their centres: {count:,}.": Phrase(
        "In the end, {count:,} of the rows lay farther than R from their centers."
    ),
    "Empty clusters reseeded with the row farthest from its centre: {count:,}.": Phrase(
        "Whenever a cluster became empty ({count:,} in all), it was restarted from the row "
        "farthest from its center."
    ),
    "Partition coefficient {}, Xie-Beni index {}.": Phrase(
        "The partition coefficient was {}, and the Xie-Beni index was {}."
    ),
    "Tied merges: {count:,}. As in SAS, the earliest rows merge first.": Phrase(
        "Where distances tied ({count:,} of the merges), the earliest rows were merged first."
    ),
    "Tied merges: {count:,}. The smallest clusters merge first.": Phrase(
        "Where distances tied ({count:,} of the merges), the smallest clusters were merged first."
    ),
    "Trimmed for their low density: {count:,}.": Phrase(
        "Trimming removed {count:,} of the rows for their low density."
    ),
    "Modal clusters, of {mode:,} or more: {count:,}. Densities are in {dim:g} dimensions, "
    "and the greatest is 100.": Phrase(
        "The number of modal clusters with at least {mode:,} members was {count:,}. Densities "
        "are in {dim:g} dimensions, and the greatest is 100."
    ),
    "Copies of a row make its density infinite. Raise `neighbors=`.": Phrase(
        "Some rows have so many copies that their density is infinite."
    ),
    "An approximation: k-means first put the rows in the preclusters P1 to P{count}, which "
    "no cut divides. {share:.1%} of the sum of squares lies within them. The statistics are"
    " those of all rows.": Phrase(
        "As an approximation, k-means first put the rows in {count} preclusters, within which "
        "lies {share:.1%} of the sum of squares. The statistics are those of all rows."
    ),
    "In no cluster ({}): {}.": Phrase("The clusters leave out {} of the objects ({})."),
    "Rows in no cluster: {}.": Phrase("The clusters leave out {} of the rows."),
    "Rows in no cluster are not described: {}.": Phrase(
        "Rows in no cluster ({} in all) are not described."
    ),
    "Expected counts are small, so p is only rough, for: {}.": Phrase(
        "For {}, the expected counts are small, so p is only rough."
    ),
    "Not measurements or categories, so not described: {}.": Phrase(
        "Columns that are neither measurements nor categories ({}) are not described."
    ),
    "Transitions over {} periods, from {} to {}. Objects: {}.": Phrase(
        "Over {} periods, from {} to {}, the clusters of {} objects were followed."
    ),
    "Moves: {}. Within the same cluster: {} ({}).": Phrase(
        "Of the {} moves, {} ({}) stayed within the same cluster."
    ),
    "Recommended number of clusters: {}": Phrase("The recommended number of clusters is {}."),
    "Linkages compared at k = {}": Phrase("The linkages were compared at k = {}."),
    "Distances among {count:,} {objects}": Phrase(
        "The distances among the {count:,} {objects} were computed."
    ),
    "Similarities among {count:,} {objects}": Phrase(
        "The similarities among the {count:,} {objects} were computed."
    ),
}


def in_prose(line: Phrase) -> Phrase:
    """The line as a full sentence. One that is so already is kept."""
    if line.template in SENTENCES:
        sentence = copy(line)
        sentence.template = SENTENCES[line.template].template
        return sentence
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
    return line


def listed(items: list[str]) -> str:
    """LibreOffice breaks no line at a 、 among Latin letters or digits, so those get commas."""
    *first, last = items
    is_chinese = current_language() == "zh" and not _LONG_LATIN_RUN.search("、".join(first))
    comma = "、" if is_chinese else ", "
    return str(Phrase(t"{comma.join(first)} and {last}")) if first else last


def spanned(items: list[str]) -> str:
    """As `listed`, but a run of consecutive whole numbers, such as years, is given by its ends."""
    if len(items) > 3 and items[0].isdecimal():
        start = int(items[0])
        if items == [str(start + step) for step in range(len(items))]:
            return f"{items[0]}–{items[-1]}"
    return listed(items)
