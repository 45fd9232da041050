"""How often the default intervals hold the truth, and how often the tests cry wolf.

    python -m benchmarks.coverage [--effort 1.0] [--metric balanced_accuracy] [--runs CSV]

Each run draws a data set, and gives ten copies of one learner their own independent features,
so that they are equally good. The splits, intervals and tests are the product's own. Only the
learners are written here, in a form that predicts all folds at once.
"""

import argparse
import sys
import time
from dataclasses import asdict, dataclass
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import stdtrit

from warpfold import stats
from warpfold.splits import parse_plan
from warpfold.summary.cases import Cases
from warpfold.summary.chance import against_chance
from warpfold.summary.differences import pair_tests
from warpfold.summary.estimates import Assessment
from warpfold.summary.predictions import ModelOutput
from warpfold.summary.resampling import Resampler

METRICS = ("accuracy", "balanced_accuracy", "auc")
PLANS = {"holdout:0.3": 0.7, "10": 0.9, "10x10": 0.9}  # with the share that trains
RUNS = {30: 44, 100: 40, 300: 30, 1000: 20}  # by n, for each world and plan
SEPARATIONS = (0.0, 1.5, 4.0)  # between the class means, in standard deviations
N_MODELS, N_FEATURES, LEVEL = 10, 4, 0.95


@dataclass(frozen=True)
class World:
    """Two Gaussian classes. With groups, half of the variance is shared within a subject."""

    n: int
    minority: float
    grouped: bool
    learner: str
    separation: float

    def layout(self, n):
        """Labels and groups. A subject has one label, unless that leaves one positive subject."""
        size = 1 if not self.grouped else 3 if self.n < 100 else 5
        groups, n_positive = np.arange(n) // size, round(n * self.minority)
        y = np.zeros(n, int)
        y[np.arange(n_positive) * (1 if self.n * self.minority >= 2 * size else size)] = 1
        return y, groups

    def features(self, y, groups, rng):
        X = rng.normal(size=(len(y), N_FEATURES))
        if self.grouped:
            X = (X + rng.normal(size=(groups.max() + 1, N_FEATURES))[groups]) / np.sqrt(2)
        X[:, 0] += self.separation * y
        return X


def worlds(sizes=tuple(RUNS)):
    factors = product(sizes, (0.5, 0.1), (False, True), ("1-NN", "centroid"), SEPARATIONS)
    return [World(*values) for values in factors]


def nearest_neighbour(X, y):
    """A function from rows, their splits and the training sets to 1-NN scores."""
    found = []
    for members in (np.flatnonzero(y == 0), np.flatnonzero(y == 1)):
        distance, index = KDTree(X[members]).query(X, [*range(1, min(len(members), 16) + 1)])
        found.append((distance, members[index]))

    def scores(rows, split, trains):
        reach = []
        for distance, index in found:
            # Look at the next neighbour only for the rows whose last one was not in training.
            nearest, waiting = np.full(len(rows), 100.0), np.arange(len(rows))
            for rank in range(index.shape[1]):
                trained = trains[split[waiting], index[rows[waiting], rank]]
                nearest[waiting[trained]] = distance[rows[waiting[trained]], rank]
                if not len(waiting := waiting[~trained]):
                    break
            reach.append(nearest)
        return reach[0] - reach[1]

    return scores


def nearest_centroid(X, y):
    def scores(rows, split, trains):
        reach = []
        for label in (0, 1):
            members = trains[:, y == label].astype(float)
            centres = members @ X[y == label] / members.sum(axis=1, keepdims=True)
            reach.append(np.linalg.norm(X[rows] - centres[split], axis=1))
        return reach[0] - reach[1]

    return scores


LEARNERS = {"1-NN": nearest_neighbour, "centroid": nearest_centroid}


@cache
def truth(world, n_train, effort):
    """The learner's expected figures when trained on so many cases, from fresh test sets."""
    if not world.separation and world.minority == 0.5:
        return dict.fromkeys(METRICS, 0.5)
    rng, fits = np.random.default_rng(1), []
    y_train, groups_train = world.layout(n_train)
    y_test = np.arange(400) % 2
    for _ in range(max(round(200 * min(effort, 1)), 60)):
        train = world.features(y_train, groups_train, rng)
        test = world.features(y_test, np.arange(len(y_test)), rng)
        parts = [train[y_train == label] for label in (0, 1)]
        if world.learner == "centroid":
            parts = [part.mean(axis=0, keepdims=True) for part in parts]
        score = np.subtract(*(KDTree(part).query(test)[0] for part in parts))
        negative, positive = score[y_test == 0], score[y_test == 1]
        auc = np.mean(positive[:, None] > negative)
        fits.append([np.mean(negative <= 0), np.mean(positive > 0), auc])
    specificity, sensitivity, auc = np.mean(fits, axis=0)
    accuracy = (1 - world.minority) * specificity + world.minority * sensitivity
    return dict(zip(METRICS, (accuracy, (sensitivity + specificity) / 2, auc), strict=True))


def split_cases(y, groups, plan, seed):
    """The product's view of a plan's tests, their rows in the data, and the training sets."""
    splits = parse_plan(plan).draw(y, groups, seed)
    rows = np.concatenate([split.test for split in splits])
    split = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
    trains = np.ones((len(splits), len(y)), bool)
    trains[split, rows] = False
    case, tested = pd.factorize(rows)
    names = np.array([(split.repeat, split.fold) for split in splits])
    unit = pd.factorize(groups[tested])[0]
    n_train = splits[0].n_train if len(splits) == 1 else None
    return Cases(y[rows], case, split, names, unit, [0, 1], 1, n_train), rows, trains


def assess(cases, scores, seed):
    resampler = Resampler(cases, seed)
    outputs = [ModelOutput((score > 0).astype(int), [-score, score]) for score in scores]
    return [Assessment(str(i), output, resampler, LEVEL) for i, output in enumerate(outputs)]


def naive_interval(model, name):
    """What is usually reported: t over the folds, or on one test set the normal interval."""
    cases, metric = model.cases, stats.METRICS[name]
    if cases.refitted:
        if name == "auc":
            values = model.auc.parts.by_stratum
        else:
            values = metric.formula(model.tallies(metric, cases.split, len(cases.splits)), 1)
        values = values[np.isfinite(values)]
        if len(values) < 2:
            return np.nan, np.nan
        t = stdtrit(len(values) - 1, (1 + LEVEL) / 2)
        centre, margin = values.mean(), t * values.std(ddof=1) / np.sqrt(len(values))
    elif name == "auc":
        centre, margin = model.auc.value, 1.96 * np.linalg.norm(model.auc.parts.influence)
    else:
        parts = [model.hits[cases.label == label] for label in (0, 1)]
        parts = [model.hits] if name == "accuracy" else parts
        centre = model.value(metric)
        margin = 1.96 * np.sqrt(sum(part.var() / len(part) for part in parts)) / len(parts)
    return max(centre - margin, 0), min(centre + margin, 1)


def judge(models, world, true, metric):
    """One run's outcomes, as means over its models or pairs. NaN marks what does not apply."""
    outcome = {}
    for name in METRICS:
        # Three of the models are enough for the intervals, which cost the most.
        ours = [model.estimate(stats.METRICS[name]) for model in models[:3]]
        limits = {
            "": [(estimate.low, estimate.high) for estimate in ours],
            "naive ": [naive_interval(model, name) for model in models[:3]],
        }
        for kind, pairs in limits.items():
            low, high = np.transpose(pairs)
            covers = np.mean((low <= true[name]) & (true[name] <= high))
            outcome[f"{kind}{name} covers"] = np.nan if np.isnan(low).any() else covers
            outcome[f"{kind}{name} width"] = np.mean(high - low)
    p_values = np.array([p_value for p_value, _ in pair_tests(models, metric)])
    outcome["two differ"] = np.mean(p_values < 1 - LEVEL)
    outcome["ten differ"] = float((stats.holm(p_values) < 1 - LEVEL).any())
    best = max(models, key=lambda model: model.value(metric))
    beaten = float(against_chance(best, metric, len(models)).beaten)
    return outcome | {"signal found" if world.separation else "noise beats chance": beaten}


def simulate(chosen, effort=1.0, metric="balanced_accuracy", seed=0):
    """A row for each run. Runs whose test or training part lacks a class are left out."""
    rng, rows = np.random.default_rng(seed), []
    for world in chosen:
        y, groups = world.layout(world.n)
        for _ in range(max(round(RUNS[world.n] * effort), 1)):
            fit = LEARNERS[world.learner]
            learners = [fit(world.features(y, groups, rng), y) for _ in range(N_MODELS)]
            for plan, share in PLANS.items():
                run_seed = int(rng.integers(2**31))
                cases, tested, trains = split_cases(y, groups, plan, run_seed)
                if cases.class_sizes.min() == 0 or not trains[:, y == 1].any(axis=1).all():
                    continue
                scores = [learner(tested, cases.split, trains) for learner in learners]
                true = truth(world, round(share * world.n), effort)
                models = assess(cases, scores, run_seed)
                outcome = judge(models, world, true, stats.METRICS[metric])
                rows.append(asdict(world) | {"plan": plan} | outcome)
    return pd.DataFrame(rows)


def markdown(rows):
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def report(runs):
    """Two tables with a row for each level of each factor, and the worst single setting."""
    factors = {
        "plan": lambda plan: f"`{plan}`",
        "n": lambda n: f"n = {n:,}",
        "minority": {0.5: "balanced", 0.1: "9:1"}.get,
        "grouped": {False: "no groups", True: "groups"}.get,
    }
    runs = runs.drop(columns=["learner", "separation"])
    means = {"all": runs.drop(columns=list(factors)).mean()}
    for factor, label in factors.items():
        by_level = runs.groupby(factor, sort=False)[means["all"].index].mean()
        means |= {label(level): row for level, row in by_level.iterrows()}
    cells = runs.groupby(list(factors)).mean()

    def both(row, name):
        return f"{row[f'{name} covers']:.1%} ({row[f'{name} width']:.2f})"

    columns = {
        f"{stats.METRICS[name].title if not kind else 'naive'}{' ' * i}": f"{kind}{name}"
        for i, name in enumerate(METRICS)
        for kind in ("", "naive ")
    }
    worst = f"worst of the {len(cells)} settings"
    coverage = [
        {"Runs": label} | {title: both(row, name) for title, name in columns.items()}
        for label, row in means.items()
    ]
    coverage.append(
        {"Runs": worst} | {t: f"{cells[f'{name} covers'].min():.1%}" for t, name in columns.items()}
    )
    findings = ["two differ", "ten differ", "noise beats chance"]
    errors = [
        {"Runs": label} | {name: f"{row[name]:.1%}" for name in findings}
        for label, row in (means | {worst: cells.max()}).items()
    ]
    return f"{markdown(coverage)}\n\n{markdown(errors)}\n\n{len(runs):,} runs"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--effort", type=float, default=1.0, help="scales the number of runs")
    parser.add_argument("--metric", choices=METRICS, default="balanced_accuracy")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", metavar="CSV", help="also write every run's outcomes")
    options = parser.parse_args()
    runs = simulate(worlds(), options.effort, options.metric, options.seed)
    if options.runs:
        runs.to_csv(options.runs, index=False)
    print(report(runs))
    print(f"{time.process_time() / 60:.1f} CPU minutes", file=sys.stderr)


if __name__ == "__main__":
    main()
