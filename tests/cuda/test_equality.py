"""A GPU gives the CPU's answers, to the last bit.

These run in Numba's simulator, on small inputs. With WARPFOLD_GPU=1 they run on a card, on larger.
"""

import os

import numpy as np
import pytest

import warpfold as wf
from tests.distances.test_definitions import every_distance
from tests.distances.test_search import KINDS
from tests.naive import distances as naive
from warpfold.data import as_series, generate
from warpfold.distances import ELASTIC
from warpfold.distances.search import cuda_search
from warpfold.distances.search.index import Wanted
from warpfold.kernels.cuda import resident
from warpfold.kernels.cuda.card import the_card

ON_CARD = bool(os.environ.get("WARPFOLD_GPU"))
pytestmark = pytest.mark.filterwarnings("ignore:(overflow|invalid value) encountered")


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    """So that series short enough to simulate still take several strips, tiles and rounds."""
    if not ON_CARD:
        monkeypatch.setattr(resident, "TILES", ((4, 4),))
        monkeypatch.setattr(cuda_search, "FEWEST_IN_ROUND", 5)


def drawn(kind, count, lengths, channels=1, seed=0):
    rng = np.random.default_rng(seed)
    series = [KINDS[kind](rng, (channels, n)) for n in rng.integers(*lengths, count, endpoint=True)]
    series[-1] = series[3] = series[1]
    return series


def check_search(distance, X, queries, k=2):
    """The k nearest and each class's nearest two, with groups barred, and then the lone nearest."""
    index, queries = distance.index(as_series(X)), as_series(queries)
    labels, groups = np.arange(len(X)) % 3, np.arange(len(X)) % 4
    for wanted in Wanted(k, 2, labels, groups, np.arange(len(queries)) % 5), Wanted(1):
        found = index.on("cuda").nearest(queries, wanted, None)
        np.testing.assert_equal(found, index.nearest(queries, wanted, -1))


@every_distance
@pytest.mark.parametrize(("channels", "radius"), [(1, None), (1, 2), (3, 1)])
def test_a_matrix_follows_the_definition(name, options, channels, radius):
    X = drawn("walks", 6, (1, 40 if ON_CARD else 15), channels)
    distance = ELASTIC[name](radius=radius, **options)
    matrix = wf.pairwise(X, distance=distance, device="cuda")
    expected = [[getattr(naive, name)(a, b, radius, **options) for b in X] for a in X]
    np.testing.assert_allclose(matrix, expected, rtol=1e-12, atol=1e-15)
    np.testing.assert_array_equal(matrix, wf.pairwise(X, distance=distance))
    np.testing.assert_array_equal(matrix[:2], wf.pairwise(X[:2], X, distance, device="cuda"))


@every_distance
@pytest.mark.parametrize(("channels", "radius"), [(1, None), (1, 2), (3, 1)])
def test_a_search_equals_that_of_the_cpu(name, options, channels, radius):
    distance = ELASTIC[name](radius=radius, **options)
    shapes = [
        (kind, (n, n + spread)) for kind in KINDS for n, spread in ((1, 3), (37, 0), (20, 25))
    ]
    for kind, lengths in shapes if ON_CARD else [("walks", (9, 9)), ("ties", (2, 7))]:
        X = drawn(kind, 5000 if ON_CARD else 16, lengths, channels)
        check_search(distance, X[: -len(X) // 100 - 1], X[-len(X) // 100 - 1 :])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scale", [1, 1e-30, 1e30, 1e-162, 1e154])
def test_rounding_decides_nothing(kind, scale):
    X = [x * scale for x in drawn(kind, 3000 if ON_CARD else 14, (7, 7))]
    check_search(wf.DTW(radius=1), X[:-2], X[-2:])


def test_the_largest_tiles(monkeypatch):
    monkeypatch.undo()
    X = drawn("walks", 5, (97, 100))
    check_search(wf.DTW(), X[:3], X[3:4], k=1)


@pytest.mark.parametrize(("length", "radius"), [(60, 0), (61, 5), (50, 9)])
def test_a_narrow_band_reuses_its_edges(length, radius):
    X = drawn("walks", 300 if ON_CARD else 4, (length * 50 if ON_CARD else length,) * 2)
    distance = wf.DTW(radius=radius)
    expected = wf.pairwise(X, distance=distance, n_jobs=-1)
    np.testing.assert_array_equal(wf.pairwise(X, distance=distance, device="cuda"), expected)


@pytest.mark.parametrize("channels", [6, 13, 70])
def test_many_channels(channels):
    X = drawn("walks", 400 if ON_CARD else 6, (5, 30 if ON_CARD else 6), channels)
    check_search(wf.DTW(window=0.2), X[:-2], X[-2:])


def test_what_exceeds_the_memory_goes_in_parts(monkeypatch):
    data = generate(4000 if ON_CARD else 42, 6)
    monkeypatch.setattr(the_card(), "memory", len(data) * 400)
    distance = wf.DTW(radius=1)
    assert len(distance.index(data.series).on("cuda").parts) > 1
    check_search(distance, data.X, data.X[::20] + 0.1)
    monkeypatch.setattr(the_card(), "memory", 400 * (some := len(data) // 4))
    X, y = data.X[:some], data.y[:some]
    np.testing.assert_array_equal(wf.pairwise(X, device="cuda"), wf.pairwise(X))
    on_gpu, on_cpu = (wf.DTWClassifierCV(device=device).fit(X, y) for device in ("cuda", "cpu"))
    np.testing.assert_array_equal(on_gpu.loo_accuracy_, on_cpu.loo_accuracy_)


def test_later_rounds_start_from_the_cutoffs_of_earlier_ones():
    X = drawn("walks", 40_000 if ON_CARD else 72, (5, 5))
    check_search(wf.DTW(radius=1), X[:-2], X[-2:])


@pytest.mark.parametrize("kind", ["walks", "ties"])
def test_the_band_is_learned_alike(kind):
    X = drawn(kind, 900 if ON_CARD else 10, (70, 70) if ON_CARD else (9, 9))
    y, groups = np.arange(len(X)) % 2, np.arange(len(X)) // 2
    on_gpu, on_cpu = (wf.DTWClassifierCV(device=d).fit(X, y, groups) for d in ("cuda", "cpu"))
    assert len(set(on_cpu.loo_accuracy_)) > 1
    np.testing.assert_array_equal(on_gpu.loo_accuracy_, on_cpu.loo_accuracy_)


@every_distance
def test_real_series(name, options, public_data):
    data, test = wf.data.load_split(public_data / "ucr" / "ElectricDevices")  # It has many ties.
    X, queries = (data.X, test.X[:300]) if ON_CARD else (data.X[::900, :12], test.X[:2, :12])
    distance = ELASTIC[name](window=0.1, **options)
    check_search(distance, X, queries)
    matrix = wf.pairwise(queries, X[:500], distance, device="cuda")
    np.testing.assert_array_equal(matrix, wf.pairwise(queries, X[:500], distance, -1))
