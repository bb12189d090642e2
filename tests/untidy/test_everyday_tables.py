"""Firm arrows on public tables whose columns have a common-sense order."""

import graphoid as gd

SEEDS = range(3)  # the count of right arrows varies a little with the seed


def test_firm_arrows_run_with_the_tiers(public_data):
    steps = []
    for path in sorted((public_data / "everyday").glob("*.csv.gz")):
        known = gd.read_knowledge(path.with_name(path.name.replace(".csv.gz", ".tiers.txt")))
        tier = {name: at for at, names in enumerate(known.orderings[0]) for name in names}
        arrows = [arrow for seed in SEEDS for arrow in gd.learn(path, seed=seed).firm.directed]
        steps += [tier[b] - tier[a] for a, b in arrows if {a, b} <= {*tier}]
    right, wrong = sum(step > 0 for step in steps), sum(step < 0 for step in steps)
    assert right >= 14 * len(SEEDS)
    assert wrong <= right / 9
