"""How often `explain` puts a planted difference first, and how often it claims one in noise.

python -m benchmarks.planted [RUNS] [SEED]
"""

import sys

import numpy as np
import pandas as pd

import warpfold as wf

MODELS = ("dtw:window=0.1", "euclidean", "minirocket", "quant")
RATE = 100


def planted(kind, rng, n=120):
    """Data with that kind of difference, and a test of whether a finding is the planted one."""
    length, count = rng.choice([100, 160]), 4 if kind == "channel" else rng.choice([1, 3])
    X, y, channel = rng.normal(size=(n, count, length)), np.arange(n) % 2, rng.integers(count)
    time, width, own = np.arange(length), length // 8, X[1::2, channel]
    start, hertz = rng.integers(length - width), rng.uniform(6, 35)
    if kind == "stretch":
        own[:, start : start + width] += 3 * np.hanning(width)
    elif kind == "channel":
        own += np.sin(np.outer(rng.uniform(0.1, 0.2, len(own)), time)) + 0.7
    elif kind == "band":
        own += 1.5 * np.sin(2 * np.pi * hertz * time / RATE + rng.uniform(0, 7, (len(own), 1)))
    elif kind == "shape":
        for row in own:
            at = rng.integers(length - width)
            row[at : at + width] += 5 * np.sin(np.linspace(0, 2 * np.pi, width))
    groups = np.arange(n) // 5 if kind == "grouped noise" else None
    if groups is not None:
        X, y = X + rng.normal(size=X.shape)[groups], groups % 2

    def is_planted(finding):
        if finding.channel != str(channel + 1) and (count > 1 or finding.channel):
            return False
        if kind in ("stretch", "band") and finding.kind == kind:
            wanted = (start + width / 2) / RATE if kind == "stretch" else hertz
            return finding.start - 1 / RATE <= wanted <= finding.stop + 1 / RATE
        return kind in (finding.kind, "channel")

    return wf.Dataset(X, y, groups, rate=RATE), is_planted


def main(n_runs=40, seed=1):
    rng, rows = np.random.default_rng(seed), []
    for kind in ("stretch", "channel", "band", "shape", "noise", "grouped noise"):
        for run in range(n_runs):
            data, is_planted = planted(kind, rng)
            for model in MODELS:
                found = wf.explain(model, data, seed=run).findings
                is_right = not found if "noise" in kind else bool(found) and is_planted(found[0])
                top = found[0].kind if found else "nothing"
                rows.append({"planted": kind, "model": model, "right": is_right, "top": top})
    runs = pd.DataFrame(rows)
    print(runs.pivot_table("right", "planted", "model", sort=False).round(3))
    print(runs[~runs["right"]].value_counts(["planted", "model", "top"]).to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
