"""Pearl and Verma's axioms (7), whose models are exactly the undirected graphs.

So the search is over links, and not over statements. Keep every link that the facts allow. If a
path that a denial needs also breaks a fact, transitivity says that the path is cut either at its
last link or earlier, and those are the two cases.
"""

from graphoid.logic.engines.separation import MarkovNetwork
from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.facts import Fact, by_cases, contradiction
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple


def decide_by_links(problem: Problem) -> Fact | Sketch:
    """Refute a problem, or find an undirected graph in which its statements are true."""
    problem.budget.check()
    network = MarkovNetwork(problem)
    for denial in problem.denials:
        if network.sketch.holds(denial.triple):
            return contradiction(network.derive(denial.triple), denial)
    thin = network.sketch.thinned(denial.triple for denial in problem.denials)
    broken = [(list(thin.walk(f.triple)), f) for f in problem.facts if not thin.holds(f.triple)]
    if not broken:
        return thin
    path, fact = min(broken, key=lambda pair: len(pair[0]))
    (x, y, z), c = fact.triple, 1 << path[0][1]
    choice = Fact("transitivity", (Triple(x, c, z), Triple(c, y, z)), (fact,))
    return by_cases(choice, lambda case: decide_by_links(problem.adding([case])))
