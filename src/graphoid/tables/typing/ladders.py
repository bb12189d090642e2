"""Words that have a usual order, such as low, medium and high."""

import re
from collections.abc import Sequence

# Lowest first. Words on one rung have bars between them.
_LADDERS = (
    "none|no|not at all, very low, low, medium|mid|moderate|normal|average, high, very high",
    "none|no|not at all|normal, slight|mild, moderate, severe, very severe",
    "strongly disagree, disagree, somewhat disagree|slightly disagree,"
    " neutral|undecided|neither|neither agree nor disagree, somewhat agree|slightly agree, agree,"
    " strongly agree",
    "very dissatisfied, dissatisfied, somewhat dissatisfied, neutral, somewhat satisfied,"
    " satisfied, very satisfied",
    "very unlikely, unlikely, somewhat unlikely, neutral, somewhat likely, likely, very likely",
    "not at all, slightly|a little, somewhat|moderately, very|a lot, extremely",
    "never, rarely|seldom, occasionally, sometimes, often|frequently, very often|usually, always",
    "very poor|very bad, poor|bad, fair|average|ok|neutral, good, very good, excellent",
    "small|short|light|slow|weak|young, medium|moderate, large|big|long|tall|heavy|fast|strong|old",
    "cold, cool, mild, warm, hot",
    "less|lower|down|decrease|worse|negative, same|neutral,"
    " more|higher|up|increase|better|positive",
    "no|n|false|off|absent, yes|y|true|on|present",
    "control|placebo|untreated|healthy, case|treatment|treated|drug|sick|diseased",
    "fail|failed|failure|lose|lost, pass|passed|success|win|won",
)
_RUNGS = [
    {word: at for at, rung in enumerate(ladder.split(", ")) for word in rung.split("|")}
    for ladder in _LADDERS
]
MOST_RUNGS = max(max(rungs.values()) for rungs in _RUNGS) + 1
_NEGATION = re.compile(r"(?:not|non|no|un) ?")


def usual_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from the lowest up, or None unless each has its own rung on one ladder."""
    plain = {level: " ".join(re.findall(r"[^\W_]+", level.lower())) for level in levels}
    ladders = _RUNGS
    if len(levels) == 2:
        short, long = sorted(plain.values(), key=len)
        if long.endswith(short) and _NEGATION.fullmatch(long.removesuffix(short)):
            ladders = [{long: 0, short: 1}]
    for rungs in ladders:
        if len({rungs[word] for word in plain.values() if word in rungs}) == len(levels):
            return sorted(levels, key=lambda level: rungs[plain[level]])
    return None
