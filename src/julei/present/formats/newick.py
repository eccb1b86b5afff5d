"""A tree in the Newick format, which programs for phylogenetics read."""

from julei.hierarchy.tree.tree import Tree
from julei.present.analysis import Analysis
from julei.present.formats.atomic import Writer
from julei.text.errors import InputError


def newick_writer(analysis: Analysis) -> Writer:
    if not isinstance(tree := analysis.result, Tree):
        raise InputError("Cannot write a .nwk file: only a tree has a Newick form.")
    return lambda stream: stream.write(f"{tree.to_newick()}\n".encode())
