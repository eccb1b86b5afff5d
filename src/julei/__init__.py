"""Julei (聚类): cluster analysis as multivariate statistics teaches it."""

from julei.data.files.read import read
from julei.hierarchy.hierarchical import hierarchical
from julei.hierarchy.linkage import LanceWilliams
from julei.hierarchy.tree import Tree
from julei.measure.distances import Distances, distances
from julei.measure.scaling import standardize
from julei.measure.similarities import Similarities, similarities
from julei.partition.partition import Partition
from julei.text.errors import InputError
