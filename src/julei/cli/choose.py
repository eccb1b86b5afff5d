"""`julei choose-k`, which takes the flags of every method that it can run."""

from collections import defaultdict
from typing import Literal

from julei.cli import analyses
from julei.cli.commands import commands
from julei.cli.flags import CLUSTERS, Flag, Subcommand
from julei.fitting import families
from julei.methods import Method
from julei.text.wording import Phrase

_FAMILY = Phrase("The method to cluster by. The other flags are those of these commands.")
_MAX_K = Flag("max_k", int | None, Phrase("The most clusters to consider."), CLUSTERS)


def subcommand() -> Subcommand:
    name, description, example, _ = commands()["choose-k"]
    source = "julei.fitting:advice_for"
    method = Method(name, source, description, example, takes_matrix=True, has_clusters=False)
    takers: dict[str, dict[str, Flag]] = defaultdict(dict)  # By keyword, and then by family
    for family, fitted in families().items():
        for flag in analyses.own_flags(fitted):
            takers[flag.name][family] = flag
    takers.pop("max_k", None)
    family_flag = Flag("family", Literal[*families()], _FAMILY, CLUSTERS, "hierarchical")
    return analyses.subcommand(method, [family_flag, _MAX_K, *map(_merged, takers.values())])


def _merged(flags: dict[str, Flag]) -> Flag:
    """One flag for a keyword that some families take. They may describe it differently."""
    first, names = next(iter(flags.values())), ", ".join(flags)
    if len({each.help.template for each in flags.values()}) > 1:
        return first._replace(help=Phrase(t"See the help of {names}."), remarks=(), default=None)
    if len(flags) == len(families()):
        return first
    return first._replace(remarks=(*first.remarks, Phrase(t"Only for {names}.")))
