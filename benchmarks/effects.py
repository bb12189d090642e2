"""Error, coverage and time of ``effect`` under curved confounding, beside DoubleML with LightGBM.

Usage: effects.py [REPEATS [PEER_REPEATS]]. DoubleML is left out if it is not installed. With
GRAPHOID_DATA set, the studies with a known effect follow.
"""

import json
import os
import sys
import time
import tracemalloc
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.special import expit

import graphoid as gd

ROWS = 5_000
EFFECT = 2.0  # 1.5 directly, and 0.5 through the mediator
WEAK = [f"w{i}" for i in range(8)]
EARLIER = ["a", "b", "c", "instrument", *WEAK]
ORDER = gd.Knowledge(tiers=[EARLIER, ["t"], ["mediator"], ["y"]])


def study(rng, rows=ROWS, amount=False):
    """Three curved confounders, eight weak ones, an instrument and a mediator."""
    cells = dict(zip(EARLIER, rng.normal(size=(len(EARLIER), rows)), strict=True))
    a, b, c, instrument = (cells[name] for name in EARLIER[:4])
    weak = sum(cells[name] for name in WEAK)
    push = 0.4 * (a**2 - 1) + 0.7 * np.sin(2 * b) + 0.4 * b * c + 0.6 * instrument + 0.06 * weak
    t = push + rng.normal(size=rows) if amount else 1.0 * (rng.random(rows) < expit(push))
    mediator = t + rng.normal(size=rows)
    rest = a**2 + 1.5 * np.sin(2 * b) + b * c + np.abs(c) + 0.1 * weak + rng.normal(size=rows)
    y = 1.5 * t + 0.5 * mediator + 0.5 * t * c + rest
    return cells | {"t": t, "mediator": mediator, "y": y}


def ours(cells):
    found = gd.effect(cells, "t", "y", knowledge=ORDER)
    return found.estimate, *found.interval


def double_ml(cells):
    import doubleml
    from lightgbm import LGBMClassifier, LGBMRegressor

    earlier = np.column_stack([cells[name] for name in EARLIER])
    data = doubleml.DoubleMLData.from_arrays(earlier, cells["y"], cells["t"])
    settings = {"verbose": -1, "learning_rate": 0.05, "n_jobs": 1}
    if len(np.unique(cells["t"])) == 2:
        model = doubleml.DoubleMLIRM(data, LGBMRegressor(**settings), LGBMClassifier(**settings))
    else:
        model = doubleml.DoubleMLPLR(data, LGBMRegressor(**settings), LGBMRegressor(**settings))
    return model.fit().coef[0], *model.confint().to_numpy()[0]


def report(name, method, amount, repeats):
    tables = [study(np.random.default_rng(seed), amount=amount) for seed in range(repeats)]
    method(study(np.random.default_rng(0), 300, amount))  # loads the libraries
    start = time.process_time()
    estimate, low, high = np.array([method(cells) for cells in tables]).T
    seconds = (time.process_time() - start) / repeats
    error, covered = estimate - EFFECT, np.mean((low <= EFFECT) & (high >= EFFECT))
    print(
        f"{'amount' if amount else 'two levels':12}{name:10}{repeats:8}{error.mean():+8.3f}"
        f"{np.sqrt(np.mean(error**2)):8.3f}{covered:9.0%}{seconds:9.2f}"
    )


def growth():
    for rows in (100_000, 1_000_000):
        cells = study(np.random.default_rng(0), rows)
        tracemalloc.start()
        start = time.process_time()
        estimate, low, high = ours(cells)
        seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(
            f"{rows:>9,} rows: {estimate:.3f} ({low:.3f} to {high:.3f}), {seconds:.1f} CPU s, "
            f"{peak / 1e6:,.0f} MB"
        )


def known_studies(folder):
    for name, among in (("nsw", "all"), ("nhefs", "all"), ("nsw-cps", "treated")):
        about = json.loads((folder / name / "about.json").read_text(encoding="utf-8"))
        x, y = about["treatment"], about["outcome"]
        known = gd.Knowledge(tiers=[about["covariates"], [x], [y]])
        known = gd.Knowledge(exogenous=x) if name == "nsw" else known
        found = gd.effect(folder / name / "data.csv.gz", x, y, knowledge=known, among=among)
        print(f"{name}, known to be {about['effect']}: {str(found).splitlines()[0]}")


def main(repeats=100, peer_repeats=5):
    print("Treatment   Method     Repeats    Bias    RMSE  Covered    CPU s")
    for amount in (False, True):
        report("graphoid", ours, amount, repeats)
        if peer_repeats and find_spec("doubleml"):
            report("DoubleML", double_ml, amount, peer_repeats)
    growth()
    if folder := os.environ.get("GRAPHOID_DATA"):
        known_studies(Path(folder) / "known")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
