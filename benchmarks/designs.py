"""Regimes, series, groups and weights, beside GIES and tigramite's PCMCI+ in the same run.

Run: python benchmarks/designs.py [regimes series unrelated known scaling] [--seed N].
The tables with a known graph need GRAPHOID_DATA, and take PCMCI+ three minutes.
Times are CPU seconds. SHD counts the pairs whose
link differs from the true DAG's, so a link with no direction is one error.
"""

import argparse
import inspect
import json
import os
import secrets
import time
from pathlib import Path

import numpy as np
import polars as pl

import graphoid as gd
from graphoid.core.lags import lagged, unlagged

ABSENT = -999.0  # tigramite's mark of a missing cell


def timed(function, *arguments, **options):
    """The value of a call, and its CPU seconds."""
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def arcs(graph):
    """The arrows, and each line both ways round."""
    return {*graph.directed, *graph.undirected, *(pair[::-1] for pair in graph.undirected)}


def links(some):
    """The pairs that have an arc."""
    return {frozenset(arc) for arc in some}


def shd(found, truth):
    """The pairs on which two sets of arcs differ."""
    return len(links(found ^ truth))


def f1(found, truth):
    """Of the links, with each lag apart."""
    return 2 * len(links(found) & links(truth)) / (len(links(found)) + len(links(truth)))


def learned(data, **options):
    """Our arcs. The firm arrows are settled too, so that their time counts."""
    result = gd.learn(data, **options)
    result.settle()
    return arcs(result.graph)


def gies(data, regime, targets):
    """GIES must be told the targets, and takes them as hard interventions."""
    import gies

    names, parts = data.drop(regime).columns, data.partition_by(regime, as_dict=True)
    spread = data.drop(regime).to_numpy().std(axis=0)
    blocks = [part.drop(regime).to_numpy() / spread for part in parts.values()]
    known = [[names.index(name) for name in targets[label]] for (label,) in parts]
    return {(names[a], names[b]) for a, b in np.argwhere(gies.fit_bic(blocks, known)[0])}


def pcmci(series, names, lags, **limits):
    """PCMCI+ with ParCorr at a level of 0.01, on a list of arrays."""
    from tigramite.data_processing import DataFrame
    from tigramite.independence_tests.parcorr import ParCorr
    from tigramite.pcmci import PCMCI

    if len(series) > 1:
        frame = DataFrame(dict(enumerate(series)), analysis_mode="multiple")
    else:
        frame = DataFrame(series[0], missing_flag=ABSENT)
    marks = PCMCI(frame, ParCorr()).run_pcmciplus(tau_max=lags, pc_alpha=0.01, **limits)["graph"]
    found = np.argwhere(np.isin(marks, ["-->", "o-o", "x-x"]))
    return {(lagged(names[a], lag), names[b]) for a, b, lag in found}


def regimes(seed):
    """20 variables, 7 regimes of 600 rows, and targets that only GIES is told."""
    print("Means of 5 tables     wrong links  missed  right arrows  reversed  seconds")
    rows = {"graphoid": [], "one regime, exactly": [], "GIES, told targets": []}
    for each in range(seed, seed + 5):
        made = gd.simulate("dag", 4200, each, variables=20, regimes=7)
        truth = set(made.graph.directed)
        runs = (
            timed(learned, made.data, regime="regime"),
            (arcs(made.graph.pattern()), 0),
            timed(gies, made.data, "regime", made.targets),
        )
        for tool, (found, seconds) in zip(rows, runs, strict=True):
            arrows = {(a, b) for a, b in found if (b, a) not in found}
            wrong, missed = links(found) - links(truth), links(truth) - links(found)
            turned = {(b, a) for a, b in arrows} & truth
            rows[tool].append([*map(len, (wrong, missed, arrows & truth, turned)), seconds])
    for tool, figures in rows.items():
        print(f"{tool:22}" + "".join(f"{each:10.2f}" for each in np.mean(figures, axis=0)))


def series(seed):
    """20 series of 1,000 steps with 3% of the times absent. Only PCMCI+ is told the lags."""
    ours, theirs = [], []
    for each in range(seed, seed + 3):
        data, truth = gd.simulate("dag", 1000, each, variables=20, degree=1, lags=3)
        kept, whole = np.random.default_rng(each).random(1000) > 0.03, data.drop("time")
        found, seconds = timed(learned, data.filter(kept), time="time")
        ours.append([f1(found, truth.directed), seconds])
        marked = np.where(kept[:, None], whole.to_numpy(), ABSENT)
        found, seconds = timed(pcmci, [marked], whole.columns, 3)
        theirs.append([f1(found, truth.directed), seconds])
    for tool, figures in ("graphoid", ours), ("PCMCI+", theirs):
        print("{:10} F1 {:.3f} in {:.2f} s".format(tool, *np.mean(figures, axis=0)))


def unrelated(seed, tables=50):
    """Five columns that have nothing to do with each other."""
    names, order = list("abcde"), np.arange(500)
    empty, own_past = gd.Dag([], names), gd.Dag([(lagged(name, 1), name) for name in names])
    print(f"Of {tables} tables          with a false edge  true graph rejected")
    counts = {}
    for each in range(seed, seed + tables):
        rng = np.random.default_rng(each)
        noise, group = rng.normal(size=(5, 500)), order // 10
        walks, levels = noise.cumsum(axis=1), noise + rng.normal(size=(5, 50))[:, group]
        cases = {
            "walks, no option": (walks, {}, empty),
            "walks, time": (walks, {"time": order}, own_past),
            "group levels, no option": (levels, {}, empty),
            "group levels, group": (levels, {"group": group}, empty),
            "uneven weights": (noise, {"weights": rng.lognormal(0, 1.3, 500)}, empty),
        }
        for case, (values, design, truth) in cases.items():
            data, options = dict(zip(names, values, strict=True)) | design, {n: n for n in design}
            false = links(arcs(gd.learn(data, **options).graph)) - links(truth.directed)
            rejected = gd.check(truth, data, **options).holds is False
            counts[case] = counts.get(case, 0) + np.array([bool(false), rejected])
    for case, (false, rejected) in counts.items():
        print(f"{case:25} {false:10} {rejected:18}")


def known(_):
    """Public tables. A series' lags are merged, and its links with its own past left out.

    PCMCI+ gets one lag and at most three conditions, since it otherwise takes minutes.
    """
    if "GRAPHOID_DATA" not in os.environ:
        print("Skipped: set GRAPHOID_DATA.")
        return
    for name in "sachs-conditions", "light-int", "netsim3", "fmri-4", "fmri-9", "dream3-ts":
        folder = Path(os.environ["GRAPHOID_DATA"]) / "known" / name
        about = json.loads((folder / "about.json").read_text())
        data = pl.read_csv(folder / "data.csv.gz", infer_schema_length=None)
        lines = (folder / "truth.txt").read_text().splitlines()
        truth = {tuple(line.split(" -> ")) for line in lines if " -> " in line}
        if regime := about.get("regime"):
            runs = {
                "graphoid": timed(learned, data, regime=regime),
                "told targets": timed(learned, data, regime=regime, targets=about["targets"]),
                "GIES": timed(gies, data, regime, about["targets"]),
            }
        else:
            group = about["series"]
            parts = [part.to_numpy() for part in data.partition_by(group, include_key=False)]
            steps = data.with_columns(step=pl.int_range(pl.len()).over(group))
            runs = {
                "graphoid": timed(learned, steps, time="step", group=group),
                "PCMCI+": timed(pcmci, parts, data.drop(group).columns, 1, max_conds_dim=3),
            }
        print(f"{name}: no edges have SHD {len(links(truth))}")
        for tool, (found, seconds) in runs.items():
            merged = {(unlagged(a)[0], b) for a, b in found if unlagged(a)[0] != b}
            figures = f"SHD {shd(merged, truth):3}, F1 {f1(merged, truth):.2f}"
            print(f"  {tool:13} {figures} in {seconds:.2f} s")


def scaling(seed):
    """Ten times the rows, the regimes and the series."""
    for rows, variables, design, options in (
        *(
            (n, 20, {"regimes": k}, {"regime": "regime"})
            for n, k in ((4200, 7), (42_000, 7), (42_000, 70))
        ),
        *(
            (n, p, {"lags": 3}, {"time": "time"})
            for n, p in ((1000, 20), (10_000, 20), (1000, 200))
        ),
        *((n, 20, {"groups": n // 10}, {"group": "group"}) for n in (2000, 20_000)),
        *((n, 20, {"weighted": True}, {"weights": "weight"}) for n in (2000, 20_000)),
    ):
        degree = 1 if "lags" in design else 3
        data, truth = gd.simulate("dag", rows, seed, variables=variables, degree=degree, **design)
        found, seconds = timed(learned, data, **options)
        figures = f"F1 {f1(found, truth.directed):.2f} in {seconds:.2f} s"
        print(f"{rows:7,} x {variables:3} {design!s:20} {figures}")


if __name__ == "__main__":
    parts = {each.__name__: each for each in (regimes, series, unrelated, known, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    arguments = parser.parse_args()
    for design, options in ({"regimes": 7}, {"regime": "regime"}), ({"lags": 2}, {"time": "time"}):
        learned(
            gd.simulate("dag", 20_000, variables=20, degree=1, **design).data, **options
        )  # load
    print(f"Seed {arguments.seed}")
    for part in arguments.parts:
        print(f"\n{inspect.getdoc(parts[part])}")
        parts[part](arguments.seed)
