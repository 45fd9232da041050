"""Accuracy, log loss and Brier score of the feature models, beside the published accuracies.

Uses the default split of each UCR set that has published results. In sorted order, the 1st,
3rd and so on are the design sets, and the others are kept for confirmation. The ensemble also runs
on the UEA sets that have published results.
"""

import argparse
import os
import sys
from functools import partial

import pandas as pd

import warpfold as wf
from benchmarks.cases import data_folder, ucr
from warpfold.data import load_split

PUBLISHED_AS = {
    "MiniRocket": "MiniROCKET",
    "MultiRocket": "MultiROCKET",
    "Hydra": "Hydra",
    "Quant": "QUANT",
    "Shapelet": "RDST",
    "Ensemble": "MR-Hydra",
}


def measure(name, method, n_jobs):
    X, y, queries, truth = ucr(name)
    model = getattr(wf, f"{method}Classifier")(random_state=0, n_jobs=n_jobs).fit(X, y)
    predictions, proba = model.predict_with_proba(queries)
    score = partial(wf.stats.measure, truth=truth, prediction=predictions, classes=model.classes_)
    row = {"set": name, "method": method, "Accuracy": score("accuracy")}
    certain = (predictions[:, None] == model.classes_).astype(float)
    for suffix, scores in (("", proba), (", 0 or 1", certain)):
        row[f"Log loss{suffix}"] = score("log_loss", scores=scores)
        row[f"Brier{suffix}"] = score("brier", scores=scores)
    print(row, file=sys.stderr)
    return row


def markdown(table):
    lines = [["", *table.columns], ["---"] * (table.shape[1] + 1), *table.itertuples()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n"


def report(title, results, published):
    """Print the means of each method, then each set's accuracies."""
    published = 100 * published.loc[results["set"].unique()]
    results = results.assign(Accuracy=100 * results["Accuracy"])
    means = results.drop(columns="set").groupby("method", sort=False).mean()
    means.insert(1, "Published", published[list(PUBLISHED_AS.values())].mean().to_numpy())
    means = means.apply(lambda c: c.map(("{:.3f}" if c.max() < 1 else "{:.2f}").format))
    print(f"{title}: {len(published)} sets; HC2 {published['HC2'].mean():.2f}\n")
    print(markdown(means))
    each = results.pivot(index="set", columns="method", values="Accuracy")[list(PUBLISHED_AS)]
    print(markdown(each.join(published[["MR-Hydra", "HC2"]]).map("{:.1f}".format)))


def report_uea(n_jobs):
    file = data_folder() / "published" / "uea_accuracy_default_split.csv"
    table = pd.read_csv(file, index_col=0)[["ROCKET", "HC2"]].rename_axis(None)
    table = table[[(data_folder() / "uea" / name).is_dir() for name in table.index]]
    for name in table.index:
        train, test = load_split(data_folder() / "uea" / name)
        model = wf.EnsembleClassifier(random_state=0, n_jobs=n_jobs).fit(train.X, train.y)
        table.loc[name, "Ensemble"] = model.score(test.X, test.y)
    table.loc["Mean"] = table.mean()
    print(markdown((100 * table).map("{:.1f}".format)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["design", "confirmation", "uea"], help="or all")
    parser.add_argument("--jobs", type=int, default=-1, help="threads; results do not vary")
    options = parser.parse_args()
    if "WARPFOLD_DATA" not in os.environ:
        parser.error("set WARPFOLD_DATA to the folder of public data sets")
    file = data_folder() / "published" / "ucr_accuracy_default_split.csv"
    published = pd.read_csv(file, index_col=0)
    names = sorted(name for name in published.index if (data_folder() / "ucr" / name).is_dir())
    for half, sets in {"design": names[::2], "confirmation": names[1::2]}.items():
        if options.part in (None, half):
            rows = [measure(name, method, options.jobs) for name in sets for method in PUBLISHED_AS]
            report(half, pd.DataFrame(rows), published)
    if options.part in (None, "uea"):
        report_uea(options.jobs)


if __name__ == "__main__":
    main()
