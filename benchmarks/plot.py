"""Plot error against time. Run: python benchmarks/plot.py FIGURES.json PICTURE.png

The figures come from side_by_side.py --json.
"""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from workloads import NETWORKS

PANELS = ["tree-1000", "tree-5000", "200/4", "1000/4", "nine networks", "mixed"]
COLOURS = {"graphoid": "#c2410c", "FLOP": "#2563eb"}


def main(source, target):
    figures = json.loads(Path(source).read_text())
    figures["nine networks"] = {
        tool: np.sum([figures[name][tool] for name in NETWORKS], axis=0)
        for tool in ("graphoid", "andrey GES")
    }
    figure, panels = plt.subplots(2, 3, figsize=(11, 6.4), layout="constrained")
    for name, panel in zip(PANELS, panels.flat, strict=True):
        tools = figures[name]
        penalties = [tool for tool in tools if "penalty" in tool]
        best = min(penalties, key=lambda tool, tools=tools: tools[tool][1], default=None)
        for tool, (seconds, shd, _) in tools.items():
            if tool == best or tool not in penalties:
                colour = COLOURS.get(tool.split()[0].split("-")[0], "#57534e")
                panel.scatter(seconds, shd, color=colour, clip_on=False, zorder=3)
                offset = {best: (5, -11), "graphoid": (-22, 7)}.get(tool, (5, 5))
                panel.annotate(
                    tool, (seconds, shd), offset, textcoords="offset points", color=colour, size=9
                )
        panel.set(title=name, xscale="log")
        panel.margins(0.3, 0.15)
        panel.set_ylim(bottom=0)
        panel.xaxis.set_major_formatter("{x:g}")
        panel.xaxis.set_minor_formatter("")
        panel.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Seconds")
    figure.supylabel("Errors (SHD)")
    figure.savefig(target, dpi=90)


if __name__ == "__main__":
    main(*sys.argv[1:])
