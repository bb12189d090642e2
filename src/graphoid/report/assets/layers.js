// What a reader can switch on in the picture: leanings, faint links and violations.

const MOST_MARKED = 8; // violations; more would bury the graph
const BENDS = [0.2, -0.2, 0.1, -0.1, 0.3, -0.3, 0.4, -0.4]; // of a violation's arc, for its length
const FAINT_BEND = -0.15; // unlike those, so that the two kinds never coincide

// Looks are attributes and not styles, so that they go along into a downloaded picture.
const LINE = "#788594";
const LAYERS = {
  leanings: {
    text: "leaning, not firm",
    look: { stroke: LINE, "stroke-width": 1.4, "marker-end": "url(#head)" },
  },
  faint: { text: "faint link", look: { stroke: "#b9c2cc", "stroke-width": 1 } },
  violations: {
    text: "violation: a dependence that the graph misses",
    look: {
      stroke: "#c8453a",
      "stroke-width": 1.6,
      "stroke-dasharray": "1 4",
      "stroke-linecap": "round",
    },
  },
};

const centreOf = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
const gapTo = (box, { x, y }) =>
  Math.hypot(
    Math.max(box.x - x, 0, x - box.x - box.width),
    Math.max(box.y - y, 0, y - box.y - box.height),
  );

// Where the line from a box's centre to a point leaves the box.
function rimOf(box, point) {
  const { x, y } = centreOf(box);
  const share = Math.min(
    1,
    box.width / 2 / Math.abs(point.x - x),
    box.height / 2 / Math.abs(point.y - y),
  );
  return [x + share * (point.x - x), y + share * (point.y - y)];
}

// A path between two nodes, with the first of the bends that passes behind the fewest others.
function curve(a, b, bends) {
  const [p, q] = [a, b].map((node) => centreOf(node.box));
  const others =
    bends.length > 1 ? nodes.filter((node) => node.box && node !== a && node !== b) : [];
  const options = bends.map((bend) => {
    const via = {
      x: (p.x + q.x) / 2 + bend * (q.y - p.y),
      y: (p.y + q.y) / 2 - bend * (q.x - p.x),
    };
    const along = (t, axis) =>
      (1 - t) ** 2 * p[axis] + 2 * t * (1 - t) * via[axis] + t ** 2 * q[axis];
    const points = Array.from({ length: 30 }, (_, i) => ({
      x: along(i / 30, "x"),
      y: along(i / 30, "y"),
    }));
    return {
      via,
      hidden: others.filter(({ box }) => points.some((point) => gapTo(box, point) < 3)).length,
    };
  });
  const [{ via }] = options.sort((one, other) => one.hidden - other.hidden);
  return `M${rimOf(a.box, via)}Q${via.x},${via.y} ${rimOf(b.box, via)}`;
}

function marker(id, outline) {
  const place = {
    refX: 10,
    refY: 5,
    markerWidth: 11,
    markerHeight: 10,
    markerUnits: "userSpaceOnUse",
  };
  const look = { fill: "#fff", stroke: LINE, "stroke-width": 1.3, overflow: "visible" };
  return shape("marker", { id, orient: "auto-start-reverse", ...place, ...look }, outline);
}

class Layers {
  // `things` learns which thing each new SVG group stands for.
  constructor(svg, legend, things) {
    Object.assign(this, { legend, things, shown: new Set(), chosen: [] });
    const head = marker("head", shape("polygon", { points: "1,1 10,5 1,9" }));
    const circle = marker("circle", shape("circle", { cx: 7, cy: 5, r: 3 }));
    this.arcs = shape("g", {});
    svg.prepend(shape("defs", {}, head, circle));
    svg.querySelector("g").prepend(this.arcs);
  }

  show(name, on) {
    this.shown[on ? "add" : "delete"](name);
    this.legend.querySelector(`.${name}`)?.remove();
    if (on) {
      const line = shape("path", { d: "M4,10H40", ...LAYERS[name].look });
      const sample = make(
        "span",
        { ariaHidden: true },
        shape("svg", { viewBox: "0 0 44 20" }, line),
      );
      this.legend.append(make("li", { className: name }, sample, LAYERS[name].text));
    }
    if (name === "leanings") this.markLeanings(on);
    else this.drawArcs(this.chosen);
  }

  markLeanings(on) {
    for (const { line, leaning } of links.filter((link) => link.line && link.leaning)) {
      const gap = (node) => gapTo(node.box, line.getPointAtLength(0));
      const marks = [
        { "->": "none", "o->": "url(#circle)", "<->": "url(#head)" }[leaning.symbol],
        "url(#head)",
      ];
      if (gap(leaning.ends[0]) > gap(leaning.ends[1])) marks.reverse(); // drawn backwards
      line.setAttribute("marker-start", on ? marks[0] : "none");
      line.setAttribute("marker-end", on ? marks[1] : "none");
    }
  }

  // Faint links and violations pass behind the graph, and leave its layout alone.
  drawArcs(chosen) {
    this.chosen = chosen;
    const serious = violations.filter((each) => each.serious).slice(0, MOST_MARKED);
    const wanted = new Set([
      ...(this.shown.has("faint") ? faint : []),
      ...(this.shown.has("violations") ? serious : []),
      ...chosen,
    ]);
    for (const thing of [...faint, ...violations]) {
      if (wanted.has(thing)) this.arcs.append((thing.shape ??= this.arcOf(thing)));
      else thing.shape?.remove();
    }
  }

  arcOf(thing) {
    const isFaint = thing.type === "faint";
    const pairs = isFaint ? [thing.ends] : thing.x.flatMap((a) => thing.y.map((b) => [a, b]));
    const bends = isFaint ? [FAINT_BEND] : BENDS;
    const curves = pairs
      .filter(([a, b]) => a.box && b.box && a !== b)
      .map(([a, b]) => curve(a, b, bends));
    const [d, { look }] = [curves.join(""), LAYERS[isFaint ? "faint" : "violations"]];
    const parts = [
      shape("title", {}, thing.sentence),
      shape("path", { class: "hit", d }),
      shape("path", { d, ...look }),
    ];
    const group = shape("g", { class: `edge ${thing.type}`, fill: "none" }, ...parts);
    this.things.set(group, thing);
    return group;
  }
}
