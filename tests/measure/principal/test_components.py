import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import julei as jl
from tests.support import as_printed, case

RANDOM = np.random.default_rng(3)
X = (RANDOM.normal(size=(60, 3)) @ RANDOM.normal(size=(3, 7)) + RANDOM.normal(size=(60, 7))) * [
    1, 10, 100, 1, 5, 1, 0.1,
]  # fmt: skip
Z = stats.zscore(X, ddof=1)
R = np.corrcoef(X.T)


def test_the_components_follow_their_definitions():
    result = jl.components(X, 3)
    assert_allclose(result.eigenvalues, np.linalg.eigvalsh(R)[::-1])
    assert_allclose(result.loadings, np.corrcoef(X.T, result.scores.T)[:7, 7:], atol=1e-12)
    assert (result.loadings.sum(axis=0) > 0).all()
    assert_allclose(np.cov(result.scores.T), np.diag(result.eigenvalues[:3]), atol=1e-12)
    composite = np.average(result.scores, axis=1, weights=result.eigenvalues[:3])
    assert_allclose(result.composite, composite)
    assert result.ranking.tolist() == stats.rankdata(-composite).tolist()
    covariances = jl.components(X, scale="center").eigenvalues
    assert_allclose(covariances, np.linalg.eigvalsh(np.cov(X.T))[::-1], rtol=1e-8)


def test_kmo_and_bartlett_follow_their_definitions():
    def partial(i, j):
        others = np.delete(Z, [i, j], axis=1)
        residuals = Z[:, [i, j]] - others @ np.linalg.lstsq(others, Z[:, [i, j]])[0]
        return np.corrcoef(residuals.T)[0, 1]

    q2 = np.array([[partial(i, j) ** 2 if i != j else 0 for j in range(7)] for i in range(7)])
    r2, result = R**2 - np.eye(7), jl.components(X)
    assert result.kmo == pytest.approx(r2.sum() / (r2 + q2).sum())
    assert_allclose(result.kmo_by_variable, r2.sum(axis=0) / (r2 + q2).sum(axis=0))
    statistic = -(60 - 1 - 19 / 6) * np.log(np.linalg.det(R))
    assert_allclose(result.bartlett, [statistic, 21, stats.chi2.sf(statistic, 21)])


def test_rotated_scores_are_those_of_regression():
    result = jl.components(X, 3, rotation="varimax")
    assert_allclose(result.scores, Z @ np.linalg.solve(R, result.loadings), atol=1e-10)
    assert_allclose(result.scores, Z @ result.coefficients, atol=1e-10)
    assert_allclose(result.composite, np.average(result.scores, 1, result.variances))
    assert (np.diff(result.variances) < 0).all()


def test_varimax_leaves_a_start_that_is_its_worst_point():
    loadings = jl.components([[1, 2], [2, 1], [3, 4], [4, 3]], 2, rotation="varimax").loadings
    assert_allclose(np.sort(loadings**2, axis=1), [[0.1, 0.9], [0.1, 0.9]])


def test_it_agrees_with_r(r):
    script = """p <- prcomp(x, scale. = TRUE)
        l <- (p$rotation %*% diag(p$sdev))[, 1:3]
        rotated <- unclass(varimax(l, eps = 1e-15)$loadings)
        t(rbind(l, rotated[, order(-colSums(rotated^2))], p$x[, 1:3]))"""
    plain, rotated, scores = np.split(r(script, x=pd.DataFrame(X)).reshape(-1, 3), [7, 14])
    result, signs = jl.components(X, 3), np.sign(plain.sum(axis=0))
    assert_allclose(result.loadings, plain * signs, atol=1e-10)
    assert_allclose(result.scores, scores * signs, atol=1e-10)
    ours = jl.components(X, 3, rotation="varimax").loadings
    assert_allclose(ours, rotated * np.sign(rotated.sum(axis=0)), atol=1e-6)


def test_the_eigenvalues_are_those_that_sas_prints(shared):
    cars, expected = case(shared, "sas_cars_complete_ccc")
    table = jl.components(cars, scale="center").tables()["eigenvalues"].to_numpy()
    for ours, printed in zip(table, expected["eigenvalues"]["rows"], strict=True):
        assert all(map(as_printed, ours / [1, 100, 100], [printed[0], *printed[2:]], strict=True))


def test_how_many_are_kept():
    values = np.linalg.eigvalsh(R)[::-1]
    assert jl.components(X).n == jl.components(X, "kaiser").n == (values > 1).sum()
    assert jl.components(X, 0.9).n == (values.cumsum() / 7 < 0.9).sum() + 1
    assert (jl.components(X, 1).n, jl.components(X, 1.0).n) == (1, 7)
    for wrong in (0, 8, 1.5, -0.5, True, "all", np.nan, [2]):
        with pytest.raises(jl.InputError, match="`n=`"):
            jl.components(X, wrong)


def test_frequencies_count_as_copies():
    freq = np.arange(60) % 3
    weighted = jl.components(X, 2, rotation="varimax", freq=freq)
    copied = jl.components(X.repeat(freq, axis=0), 2, rotation="varimax")
    assert_allclose(weighted.scores.repeat(freq, axis=0), copied.scores, atol=1e-9)
    assert_allclose([weighted.kmo, *weighted.bartlett], [copied.kmo, *copied.bartlett])
    assert np.isnan(weighted.composite[freq == 0]).all()


def test_singular_tables_have_components_but_no_tests():
    frame = pd.DataFrame(X[:, :4], columns=list("abcd"))
    result = jl.components(frame.assign(e=2 * frame.a - frame.c))
    assert np.isnan(result.kmo)
    assert result.eigenvalues[-1] == 0
    assert "singular: among a, c, e," in repr(result)
    wide = jl.components(X[:5], 1.0)
    assert (wide.n, wide.eigenvalues.sum()) == (4, pytest.approx(7))
    assert "5 rows and 7 variables" in repr(wide)
    assert "No two variables are correlated" in repr(
        jl.components([[0, 0], [0, 1], [1, 0], [1, 1]])
    )
    with pytest.raises(jl.InputError, match="column 'e' is constant"):
        jl.components(frame.assign(e=0.1))


def test_the_command_writes_the_scores_beside_the_data(julei, examples, tmp_path):
    file, outputs = examples / "us_arrests.csv", [tmp_path / x for x in ("s.csv", "s.xlsx")]
    status, out, _ = julei("components", file, "-n", "85%", "-o", outputs[0], "-o", outputs[1])
    assert status == 0
    assert "KMO = 0.654" in out
    written = pd.read_csv(outputs[0])
    assert_allclose(written["composite_score"], jl.components(jl.read(file), 2).composite)
    assert {"Eigenvalues", "Loadings", "Ranking"} < set(
        pd.ExcelFile(outputs[1], "calamine").sheet_names
    )


def test_the_scree_plot_draws_the_eigenvalues():
    for result in (jl.components(X, 2), jl.hierarchical(X, components=2)):
        every, kept, _ = jl.plot.scree(result).lines
        assert_allclose(every.get_ydata(), np.linalg.eigvalsh(R)[::-1])
        assert len(kept.get_ydata()) == 2
    with pytest.raises(jl.InputError, match="needs principal components"):
        jl.plot.scree(jl.hierarchical(X))
