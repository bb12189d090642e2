"""Seeded tables with known graphs, for the tests."""

import numpy as np
import pandas as pd

from graphoid.stats.simulation.sampling import random_dag, sample_equations


def random_table(seed, size=12, degree=2.5, rows=2000, **options):
    rng = np.random.default_rng(seed)
    dag = random_dag(size, degree, rng)
    return dag, pd.DataFrame(sample_equations(dag, rows, rng, **options), columns=dag.nodes)


def wet_pavement(seed=0, rows=2000):
    """rain -> wet <- pipe, wet -> slip."""
    rain, pipe, first, second = np.random.default_rng(seed).normal(size=(4, rows))
    wet = rain + pipe + first
    return pd.DataFrame({"rain": rain, "pipe": pipe, "wet": wet, "slip": wet + second})


WET_PAVEMENT = {("rain", "wet"), ("pipe", "wet"), ("wet", "slip")}


def links(graph):
    return {frozenset(edge[:2]) for edge in graph.edges}


def note(result, code):
    (found,) = [each for each in result.notes if each.code == code]
    return found
