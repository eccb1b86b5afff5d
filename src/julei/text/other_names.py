"""What R, SciPy, scikit-learn, SPSS and SAS call the things that Julei has under another name."""

from julei.text.wording import Phrase

# By Julei's name. The others are in lower case, without spaces or punctuation.
OTHER_NAMES = {
    # Distances and similarities
    "cityblock": "manhattan l1 block taxicab absolute",
    "chebyshev": "maximum max linf infinity supremum chebychev",
    "euclidean": "l2 euclid",
    "sqeuclidean": "seuclid sqeuclid squaredeuclidean squared",  # SEUCLID is SPSS's.
    "seuclidean": "standardizedeuclidean",
    "matching": "hamming sm simplematching match dmatch",
    "jaccard": "binary djaccard tanimoto",
    "correlation": "pearson corr cor dcorr",
    "gower": "dgower daisy mixed",
    "minkowski": "lp",
    # Linkages
    "ward": "wardd2 minimumvariance",
    "average": "upgma baverage betweengroups groupaverage",
    "mcquitty": "wpgma",
    "centroid": "upgmc",
    "median": "wpgmc",
    "single": "nearest nearestneighbor nearestneighbour min minimum",
    "complete": "furthest farthest furthestneighbor furthestneighbour max maximum",
    "flexible_average": "gaverage",
    # Scalings
    "zscore": "standardize standardise standardized standard standardscaler std z scale",
    "range": "minmax minmaxscaler rescale 01",
    "max": "maxabs maxabsscaler",
    "robust": "mad robustscaler",
    "center": "centre mean demean",
    "log": "ln",
    # Starts and algorithms of k-means
    "k-means++": "plus plusplus kmeanspp",
    "random": "forgy sample",
    "lloyd": "forgy elkan batch",
    "hartigan": "hartiganwong",
    # Missing values
    "drop": "omit naomit listwise complete completeobs exclude remove",
    "pairwise": "pairwisecompleteobs",
    "error": "raise fail nafail",
    "zero": "0",
    # Types of variables, what is clustered, and languages
    "nominal": "categorical category factor anominal",
    "ordinal": "ordered ordratio",
    "interval": "numeric continuous scale",
    "asymmetric": "asymm",
    "variables": "columns vars",
    "rows": "cases observations samples",
    "zh": "chinese cn zhcn 中文",
    "en": "english enus",
    # Commands and flags
    "hierarchical": "hclust agnes linkage agglomerative cluster",
    "kmeans": "fastclus quickcluster",
    "fuzzy-cmeans": "cmeans fcm",
    "choose-k": "nbclust",
    "distances": "dist pdist proximities",
    "spanning-tree": "mst",
    "breaks": "jenks",
    "--scale": "standardize standardise standard std normalize normalise zscore",
    "--method": "linkage",
    "--metric": "distance dist measure affinity",
    "--k": "nclusters clusters centers maxclusters maxc",
    "--seed": "randomstate",
    "--n-init": "nstart",
    "--max-iter": "itermax",
    "--threads": "njobs jobs",
    "--columns": "var vars",
}

# These look like one of Julei's names, but that alone would compute something else.
FALSE_FRIENDS = {
    "wardd": ("ward", Phrase(' For ward.D as in R, use `method="ward"` with `squared=False`.')),
    "waverage": ("average", Phrase(" Julei has no linkage by the average within groups.")),
}
