"""scikit-learn estimators. Each passes its parameters to one of Julei's functions.

They follow scikit-learn in `n_clusters` and `random_state`, and Julei in all else. `fit` takes
`freq`, which counts copies of a row, and not `sample_weight`, which would promise fractions.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

import julei as jl
from julei.compute.arrays import Floats, Ints
from julei.compute.threads import Job
from julei.data.foreign import in_pandas
from julei.data.frame import as_frame
from julei.data.selection import Missing, MissingRows
from julei.dynamic.solve.options import Algorithm
from julei.dynamic.starts.choice import Init
from julei.hierarchy.linkage import Method
from julei.measure.metrics import FOR_CATEGORIES, Function, MetricName, Types, Weights
from julei.measure.principal.axes import Kept
from julei.measure.scaling import Scale
from julei.methods import METHODS

try:
    from sklearn.base import (
        BaseEstimator,
        ClassNamePrefixFeaturesOutMixin,
        ClusterMixin,
        OneToOneFeatureMixin,
        TransformerMixin,
    )
    from sklearn.utils import check_array, check_random_state
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        'julei.estimators needs the extra `sklearn`: run pip install "scikit-learn>=1.10"'
    ) from error

__all__ = ["Breaks", "FuzzyCMeans", "Hierarchical", "KMeans"]


class _Estimator(BaseEstimator, ABC):
    """Checks X as scikit-learn does, but keeps a table's names and categories."""

    missing: Missing
    threads: int | None
    _method: str  # Its name in the table of methods
    _least_rows = 1

    @property
    def _metric(self) -> object:
        """Only some estimators have a `metric`."""
        return None

    def _run(self, *arguments: Any, **keywords: Any) -> Any:
        return METHODS[self._method].function(*arguments, **keywords)

    def _checked(self, X: Any, *, reset: bool, finite: bool = True) -> Any:
        if not reset:
            check_is_fitted(self)
        X = in_pandas(X)
        if not isinstance(X, pd.DataFrame):
            X = check_array(
                X,
                dtype=None if self._metric in FOR_CATEGORIES else "numeric",
                ensure_all_finite=finite and (self.missing == "error" or "allow-nan"),
                ensure_min_samples=self._least_rows if reset else 1,
                estimator=self,
            )
        return validate_data(self, X, reset=reset, skip_check_array=True)

    def _applied[R](self, task: Callable[[Any], R], X: Any) -> R:
        """Run a task on new rows. If it refuses their values, raise scikit-learn's own error."""
        try:
            with Job(self.threads).running():
                return task(self._checked(X, reset=False, finite=False))
        except jl.InputError:
            self._checked(X, reset=False)
            raise

    def _keywords(self, X: Any, *own: str) -> dict[str, Any]:
        """The parameters as the function takes them. Every column of a table is a variable."""
        keywords = {name: getattr(self, name) for name in self._get_param_names()}
        if "random_state" in keywords:
            state = keywords.pop("random_state")
            is_seed = isinstance(state, Integral)
            keywords["seed"] = state if is_seed else check_random_state(state).randint(2**31 - 1)
        if isinstance(X, pd.DataFrame):
            keywords |= {"columns": X.columns, "na": "none"}
        if keywords.get("ordered"):
            keywords["sort"] = False
        return {name: keywords[name] for name in keywords.keys() - {"n_clusters", *own}}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.missing != "error"
        return tags


class _Clusterer(ClusterMixin, _Estimator):
    """An estimator whose fit gives a `Partition`."""

    partition_: Any

    @abstractmethod
    def _partition(self, X: Any, freq: Any) -> jl.Partition: ...

    def fit(self, X: Any, y: Any = None, freq: Any = None) -> Self:
        """Cluster the rows of X, each counting `freq` times. `y` is ignored."""
        self.partition_ = self._partition(self._checked(X, reset=True), freq)
        self.labels_ = self.partition_.labels.copy()
        return self

    @available_if(lambda self: self._metric != "precomputed")
    def predict(self, X: Any) -> Ints:
        """The cluster whose centre is nearest to each row."""
        return self._applied(lambda rows: self.partition_.predict(rows), X)


class _AboutCenters(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Clusterer):
    """An estimator that finds centres by iterating."""

    def fit(self, X: Any, y: Any = None, freq: Any = None) -> Self:
        """Cluster the rows of X, each counting `freq` times. `y` is ignored."""
        super().fit(X, y, freq)
        self.cluster_centers_ = self.partition_.centers
        self.inertia_, self.n_iter_ = self.partition_.loss, self.partition_.n_iter
        self._n_features_out = self.partition_.k
        return self

    def transform(self, X: Any) -> Floats:
        """(rows, k): the distance from each row to each centre; NaN for a row that is left out."""
        return self._distances(X)

    def _distances(self, X: Any) -> Floats:
        return self._applied(lambda rows: self.partition_.model.distances(rows), X)


class Hierarchical(_Clusterer):
    """`julei.hierarchical`, cut into clusters. The other parameters are that function's.

    Parameters
    ----------
    n_clusters, height, min_size
        Where to cut, as in `Tree.cut`. With neither of the first two, `choose_k` decides.
    metric
        Also "precomputed", for a square matrix of distances.

    Attributes
    ----------
    labels_, n_clusters_, tree_, partition_

    Examples
    --------
    >>> Hierarchical(2, method="single").fit_predict([[1], [2], [6], [8], [11]]).tolist()
    [0, 0, 1, 1, 1]
    """

    _method = "hierarchical"
    _least_rows = 2

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        height: float | None = None,
        min_size: int | None = None,
        method: Method | jl.LanceWilliams | None = None,
        metric: MetricName | Function | Literal["precomputed"] | None = None,
        p: float | None = None,
        types: Types = None,
        squared: bool | None = None,
        beta: float | None = None,
        ordered: bool = False,
        neighbors: int | None = None,
        radius: float | None = None,
        dim: float | None = None,
        mode: int | None = None,
        penalty: float | None = None,
        trim: float | None = None,
        precluster: int | None = None,
        scale: Scale | None = None,
        components: Kept | None = None,
        variable_weights: Weights = None,
        missing: Missing = "error",
        threads: int | None = None,
    ) -> None:
        _keep(**locals())

    @property
    def _metric(self) -> object:
        return self.metric

    def _partition(self, X: Any, freq: Any) -> jl.Partition:
        parameters = self.get_params() | {"k": self.n_clusters}
        cut = {name: parameters[name] for name in METHODS[self._method].cut}
        if self.n_clusters is not None and self.height is not None:
            raise jl.InputError("To cut at a `height=`, set `n_clusters=None`.")
        keywords = self._keywords(X, *cut)
        if self.metric == "precomputed":
            X, keywords = (
                jl.Distances.from_matrix(X),
                keywords | dict.fromkeys(("metric", "columns", "na", "sort")),
            )
        self.tree_ = self._run(X, freq=freq, **keywords)
        if self.n_clusters is None and self.height is None:
            cut["k"] = jl.choose_k(self.tree_).k
        partition = self.tree_.cut(**cut)
        self.n_clusters_ = partition.k
        return partition

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags


class KMeans(_AboutCenters):
    """`julei.kmeans`, whose parameters these are.

    Attributes
    ----------
    labels_, cluster_centers_, inertia_, n_iter_, partition_

    Examples
    --------
    >>> KMeans(2).fit([[0, 0], [0, 2], [9, 9], [9, 11]]).cluster_centers_.tolist()
    [[0.0, 1.0], [9.0, 10.0]]
    """

    _method = "kmeans"

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        algorithm: Algorithm = "auto",
        init: Init = "k-means++",
        p: float = 2,
        n_init: int | None = None,
        max_iter: int = 1000,
        tol: float = 0.0,
        scale: Scale | None = None,
        components: Kept | None = None,
        variable_weights: Weights = None,
        missing: Missing = "error",
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        _keep(**locals())

    def _partition(self, X: Any, freq: Any) -> jl.Partition:
        return self._run(X, self.n_clusters, freq=freq, **self._keywords(X))

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the loss of these rows about their nearest centres."""
        nearest = self._applied(lambda rows: self.partition_.model.least_distances(rows), X)
        return -float(nearest.max(initial=0.0) if self.p == np.inf else (nearest**self.p).sum())


class FuzzyCMeans(_AboutCenters):
    """`julei.fuzzy_cmeans`, whose parameters these are.

    Attributes
    ----------
    labels_, memberships_, cluster_centers_, inertia_, n_iter_, partition_

    Examples
    --------
    >>> FuzzyCMeans(2).fit([[0], [1], [9], [10]]).predict_proba([[5]]).round(2).tolist()
    [[0.5, 0.5]]
    """

    _method = "fuzzy-cmeans"

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        m: float = 2.0,
        init: Init = "k-means++",
        n_init: int | None = None,
        max_iter: int = 1000,
        tol: float = 1e-6,
        scale: Scale | None = None,
        components: Kept | None = None,
        variable_weights: Weights = None,
        missing: MissingRows = "error",
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        _keep(**locals())

    def _partition(self, X: Any, freq: Any) -> jl.Partition:
        partition = self._run(X, self.n_clusters, freq=freq, **self._keywords(X))
        self.memberships_ = partition.memberships
        return partition

    def predict_proba(self, X: Any) -> Floats:
        """(rows, k): the memberships of these rows."""
        return self._applied(lambda rows: self.partition_.predict_memberships(rows), X)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the loss of these rows, Σ u^m ‖x - c‖²."""
        return -float(np.nansum(self.predict_proba(X) ** self.m * self._distances(X) ** 2))


class Breaks(OneToOneFeatureMixin, TransformerMixin, _Estimator):
    """`julei.breaks` on each column by itself, as `KBinsDiscretizer` bins each.

    Classes ascend from 0. `labels_` and `predict` are flat if there is one column.

    Attributes
    ----------
    labels_, bounds_, partitions_
        `bounds_` is (columns, k, 2): the least and the greatest value in each class.

    Examples
    --------
    >>> Breaks(3).fit_predict([[12], [1], [25], [2], [11], [27], [4]]).tolist()
    [1, 0, 2, 0, 1, 2, 0]
    """

    _method = "breaks"

    def __init__(
        self,
        n_clusters: int = 2,
        *,
        cost: Literal["squared", "median"] = "squared",
        missing: MissingRows = "error",
        threads: int | None = None,
    ) -> None:
        _keep(**locals())

    def fit(self, X: Any, y: Any = None, freq: Any = None) -> Self:
        """Find each column's classes, a row counting `freq` times. `y` is ignored."""
        k, keywords = self.n_clusters, self._keywords(None)
        self.partitions_ = [
            self._run(column, k, freq=freq, **keywords).cut(k)
            for _, column in as_frame(self._checked(X, reset=True)).items()
        ]
        self.bounds_ = np.array([each.bounds for each in self.partitions_])
        self.labels_ = _flat_if_one(np.column_stack([each.labels for each in self.partitions_]))
        return self

    def transform(self, X: Any) -> Ints:
        """(rows, columns): the class whose centre is nearest to each value; -1 for no value."""
        return self._classes(X)

    def predict(self, X: Any) -> Ints:
        """As `transform`, but flat if there is one column."""
        return _flat_if_one(self._classes(X))

    def fit_predict(self, X: Any, y: Any = None, freq: Any = None) -> Ints:
        """Fit, and return `labels_`."""
        return self.fit(X, y, freq).labels_

    def _classes(self, X: Any) -> Ints:
        frame = as_frame(self._checked(X, reset=False))
        columns = (column.to_numpy() for _, column in frame.items())
        with Job(self.threads).running():
            return np.column_stack(
                list(map(jl.Partition.predict, self.partitions_, columns, strict=True))
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = []  # Classes are integers.
        return tags


def _keep(self: _Estimator, **parameters: Any) -> None:
    """Store a constructor's arguments unchanged, under their own names."""
    for name, value in parameters.items():
        setattr(self, name, value)


def _flat_if_one(classes: Ints) -> Ints:
    return classes[:, 0] if classes.shape[1] == 1 else classes
