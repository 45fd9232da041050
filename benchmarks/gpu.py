"""Time a GPU beside all the cores of the same machine, and those beside one.

    python -m benchmarks.gpu [sweep] [search] [distances] [matrix] [band] [sizes] [cores]

Times are of whole calls, with checks and transfers, after one call that compiles. Each answer is
compared with the CPU's. `sweep` alone times a kernel, on series that are on the card already.
"""

import sys
import time
from functools import cache

import numpy as np
from joblib import cpu_count
from numpy.lib.stride_tricks import sliding_window_view

import warpfold as wf
from benchmarks.cases import data_folder, ucr, walks
from warpfold.data import as_series
from warpfold.distances import ELASTIC

LENGTH, CANDIDATES, QUERIES = 256, 50_000, 10_000
BANDS = {"3%": 0.03, "10%": 0.1, "none": None}


@cache
def windows(name):
    """Z-normalised candidates and queries, which share no recording."""
    if name == "walks":
        sides = [walks(count, LENGTH, seed=count) for count in (CANDIDATES, QUERIES)]
    elif name == "FordA":
        sides = [sliding_window_view(X, LENGTH, axis=1)[:, ::16] for X in ucr(name)[::2]]
    else:
        folder = data_folder() / "recordings" / "mitdb"
        parts = [("train", (106, 114, 119, 201, 207)), ("test", (100,))]
        sides = [np.vstack([ecg(folder / part / str(n)) for n in names]) for part, names in parts]
    sides = [X.reshape(-1, LENGTH)[:n] for X, n in zip(sides, (CANDIDATES, QUERIES), strict=True)]
    return [np.ascontiguousarray(wf.ZNormalize().fit_transform(X)) for X in sides]


def ecg(record):
    lead = wf.load(record.with_suffix(".hea"), labelled=False).series[0][0]
    return sliding_window_view(lead, LENGTH)[::64]


def timed(job):
    """The median of up to five runs, within about two seconds, and the answer."""
    times = []
    while len(times) < 5 and sum(times) < 2:
        began = time.perf_counter()
        answer = job()
        times.append(time.perf_counter() - began)
    return float(np.median(times)), answer


def race(title, job, few):
    """`job(device, n)` is timed with n=None, and compiles with `few`."""
    results = []
    for device in ("cpu", "cuda"):
        job(device, few)
        results.append(timed(lambda device=device: job(device, None)))
    (cpu, expected), (gpu, answer) = results
    np.testing.assert_equal(answer, expected)
    print(f"{title}: CPU {cpu:.3f} s, GPU {gpu:.3f} s, {cpu / gpu:.1f}x", flush=True)


def nearest(title, X, queries, distance):
    def job(device, few):
        knn = wf.KNeighborsRegressor(1, distance, n_jobs=-1, device=device)
        return knn.fit(X, np.arange(len(X))).predict(queries[:few])

    race(title, job, 40)


def all_pairs(title, X, distance):
    race(title, lambda device, few: wf.pairwise(X[:few], None, distance, -1, device), 8)


def sweep():
    from numba import cuda

    from warpfold.distances.search.cuda_search import units_of
    from warpfold.kernels.cuda.card import the_card
    from warpfold.kernels.cuda.resident import Resident, Sweeper

    card, device = the_card(), cuda.get_current_device()
    # A cell takes three instructions, and a processor starts 128 of them in each cycle.
    limit = card.processors * 128 * device.CLOCK_RATE * 1e3 / 3
    print(f"{card.name}: at most {limit / 1e12:.1f} trillion float32 cells a second")
    for length in (127, 255, 511, 1023):
        count = 2**27 // (length + 1) // 16
        ragged = wf.DTW().index(as_series(walks(count, length))).ragged
        units = units_of(ragged, 1)
        sides = (
            Resident(card, ragged.part(slice(256)), units, True),
            Resident(card, ragged, units, False),
        )
        sweeper, pairs = (
            Sweeper(wf.DTW().rule(), np.float32, *sides),
            card.room_for(256 * count, "f"),
        )
        for field, numbers in zip(pairs, np.indices((256, count), np.int32), strict=False):
            field.copy_to_device(numbers.ravel())
        times = []
        for _ in range(6):
            pairs.distances.copy_to_device(np.full(256 * count, np.inf, np.float32))
            cuda.synchronize()
            began = time.perf_counter()
            sweeper.on_card(pairs, 256 * count)
            times.append(time.perf_counter() - began)
        assert np.isfinite(card.download(pairs.distances)).all()  # None was abandoned.
        rate = 256 * count * length**2 / np.median(times)
        print(
            f"Length {length}: {rate / 1e12:.2f} trillion, {rate / limit:.0%} of that", flush=True
        )


def search():
    for name in ("mitdb", "FordA", "walks"):
        for band, window in BANDS.items():
            nearest(f"1-NN DTW, {name}, band {band}", *windows(name), wf.DTW(window))


def distances():
    X, queries = windows("FordA")
    for name, kind in ELASTIC.items():
        nearest(f"1-NN {name}, 2,000 among 20,000", X[:20_000], queries[:2000], kind(0.1))
    for channels in (3, 12, 64):
        X = walks(6000, 128, channels)
        nearest(f"1-NN DTW, {channels} channels", X[:5000], X[5000:], wf.DTW(0.1))
    X = [x[:n] for x, n in zip(windows("FordA")[0], np.arange(11_000) % 129 + 128, strict=False)]
    nearest("1-NN DTW, unequal lengths", X[:10_000], X[10_000:], wf.DTW(0.1))


def matrix():
    for band, window in BANDS.items():
        all_pairs(f"Matrix of 5,000, band {band}", windows("FordA")[0][::10], wf.DTW(window))


def band():
    X, y = ucr("FordA")[:2]

    def job(device, few):
        return wf.DTWClassifierCV(n_jobs=-1, device=device).fit(X[:few], y[:few]).loo_accuracy_

    race("Learning the band, FordA", job, 40)


def sizes():
    X, queries = windows("FordA")
    for count in (30, 100, 300, 1000, 3000):
        nearest(f"1-NN DTW, {count} among {count}", X[::16][:count], queries[:count], wf.DTW(0.1))
        all_pairs(f"Matrix of {count}", X[::16][:count], wf.DTW(0.1))
    for count in (10, 30, 100):
        all_pairs(f"Matrix of {count}, length 10,000", walks(count, 10_000), wf.DTW(0.1))


def cores():
    (X, queries), (series, y) = windows("FordA"), ucr("FordA")[:2]
    jobs = {
        "Search": lambda n, some: (
            wf.KNeighborsRegressor(1, wf.DTW(0.1), n_jobs=n)
            .fit(X, np.arange(len(X)))
            .predict(queries[: some or 1500])
        ),
        "Band": lambda n, some: wf.DTWClassifierCV(n_jobs=n).fit(
            series[: some or 1200], y[: some or 1200]
        ),
        "Ensemble": lambda n, some: wf.CatalogueClassifier("ensemble", n_jobs=n).fit(
            series[:some], y[:some]
        ),
    }
    count = cpu_count()
    print(f"{count} threads on {cpu_count(only_physical_cores=True)} cores")
    for name, job in jobs.items():
        job(1, 40)
        one, every = (timed(lambda n=n, job=job: job(n, None))[0] for n in (1, count))
        print(
            f"{name}: {one:.2f} s, {every:.2f} s, {one / every / count:.0%} of linear", flush=True
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sweep, search, distances, matrix, band, sizes, cores)}
    for name in sys.argv[1:] or parts:
        parts[name]()
