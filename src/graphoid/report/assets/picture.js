// The picture: the layers that a reader can switch on, and lighting up what is chosen. Where it is
// too large to read, the nodes that matter keep a readable size: those in focus, or else the hubs.

const READABLE = 0.75; // pixels per point
const MOST_ENLARGED = 30;
const MOST_MARKED = 8; // violations; more would bury the graph
const CROWD = 600; // nodes and links
const BENDS = [0.2, -0.2, 0.1, -0.1, 0.3, -0.3, 0.4, -0.4]; // of a violation's arc, for its length
const FAINT_BEND = -0.15; // unlike those, so that the two kinds never coincide

// Looks are attributes and not styles, so that they go along into a downloaded picture.
const LINE = "#788594";
const LAYERS = {
  leanings: { text: "leaning, not firm", look: { stroke: LINE, "stroke-width": 1.4, "marker-end": "url(#head)" } },
  faint: { text: "faint link", look: { stroke: "#b9c2cc", "stroke-width": 1 } },
  violations: {
    text: "violation: a dependence that the graph misses",
    look: { stroke: "#c8453a", "stroke-width": 1.6, "stroke-dasharray": "1 4", "stroke-linecap": "round" },
  },
};

const centreOf = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });
const gapTo = (box, { x, y }) =>
  Math.hypot(Math.max(box.x - x, 0, x - box.x - box.width), Math.max(box.y - y, 0, y - box.y - box.height));

// Where the line from a box's centre to a point leaves the box.
function rimOf(box, point) {
  const { x, y } = centreOf(box);
  const share = Math.min(1, box.width / 2 / Math.abs(point.x - x), box.height / 2 / Math.abs(point.y - y));
  return [x + share * (point.x - x), y + share * (point.y - y)];
}

// A path between two nodes, with the first of the bends that passes behind the fewest others.
function curve(a, b, bends) {
  const [p, q] = [a, b].map((node) => centreOf(node.box));
  const others = bends.length > 1 ? nodes.filter((node) => node.box && node !== a && node !== b) : [];
  const options = bends.map((bend) => {
    const via = { x: (p.x + q.x) / 2 + bend * (q.y - p.y), y: (p.y + q.y) / 2 - bend * (q.x - p.x) };
    const along = (t, axis) => (1 - t) ** 2 * p[axis] + 2 * t * (1 - t) * via[axis] + t ** 2 * q[axis];
    const points = Array.from({ length: 30 }, (_, i) => ({ x: along(i / 30, "x"), y: along(i / 30, "y") }));
    return { via, hidden: others.filter(({ box }) => points.some((point) => gapTo(box, point) < 3)).length };
  });
  const [{ via }] = options.sort((one, other) => one.hidden - other.hidden);
  return `M${rimOf(a.box, via)}Q${via.x},${via.y} ${rimOf(b.box, via)}`;
}

function marker(id, outline) {
  const place = { refX: 10, refY: 5, markerWidth: 11, markerHeight: 10, markerUnits: "userSpaceOnUse" };
  const look = { fill: "#fff", stroke: LINE, "stroke-width": 1.3, overflow: "visible" };
  return shape("marker", { id, orient: "auto-start-reverse", ...place, ...look }, outline);
}

class Picture {
  // Each node and link has its SVG group as `shape`, unless the picture leaves it out.
  constructor(frame, legend) {
    this.frame = frame;
    this.legend = legend;
    this.enlarged = [];
    this.layers = new Set();
    const drawn = [...nodes, ...links].filter((thing) => thing.shape);
    this.things = new Map(drawn.map((thing) => [thing.shape, thing]));
    for (const node of nodes) node.box = node.shape?.getBBox();
    for (const link of links.filter((link) => link.shape)) {
      link.line = link.shape.querySelector("path");
      link.line.before(shape("path", { class: "hit", d: link.line.getAttribute("d") }));
    }
    const head = marker("head", shape("polygon", { points: "1,1 10,5 1,9" }));
    const circle = marker("circle", shape("circle", { cx: 7, cy: 5, r: 3 }));
    this.arcs = shape("g", {});
    frame.querySelector("svg").prepend(shape("defs", {}, head, circle));
    frame.querySelector("svg > g").prepend(this.arcs);
    this.viewport = new Viewport(frame, (scale) => this.rescale(scale));
    frame.classList.toggle("crowded", drawn.length > CROWD);
    this.hubs = drawn.length > CROWD ? this.hubsApart(nodes.filter((node) => node.shape)) : [];
    this.chosen = [];
  }

  thingAt(element) {
    return this.things.get(element.closest(".node, .edge"));
  }

  // The best connected nodes that would not cover each other when enlarged.
  hubsApart(some) {
    const growth = (1.4 * READABLE) / this.viewport.scale;
    const covers = ({ box: one }, { box: other }) =>
      Math.abs(centreOf(one).x - centreOf(other).x) < (growth * (one.width + other.width)) / 2 &&
      Math.abs(centreOf(one).y - centreOf(other).y) < (growth * (one.height + other.height)) / 2;
    const kept = [];
    for (const node of some.sort((one, other) => other.links.length - one.links.length).slice(0, 200)) {
      if (kept.length < MOST_ENLARGED && !kept.some((other) => covers(node, other))) kept.push(node);
    }
    return kept;
  }

  rescale(scale) {
    const growth = Math.max(1, READABLE / scale);
    for (const element of this.enlarged) element.style.setProperty("--growth", growth);
    this.frame.classList.toggle("distant", growth > 1.3);
  }

  switchLayer(name, on) {
    this.layers[on ? "add" : "delete"](name);
    this.legend.querySelector(`.${name}`)?.remove();
    if (on) {
      const line = shape("path", { d: "M4,10H40", ...LAYERS[name].look });
      const sample = make("span", { ariaHidden: true }, shape("svg", { viewBox: "0 0 44 20" }, line));
      this.legend.append(make("li", { className: name }, sample, LAYERS[name].text));
    }
    if (name === "leanings") this.markLeanings(on);
    else this.drawArcs();
  }

  markLeanings(on) {
    for (const { line, leaning } of links.filter((link) => link.line && link.leaning)) {
      const gap = (node) => gapTo(node.box, line.getPointAtLength(0));
      const marks = [{ "->": "none", "o->": "url(#circle)", "<->": "url(#head)" }[leaning.symbol], "url(#head)"];
      if (gap(leaning.ends[0]) > gap(leaning.ends[1])) marks.reverse(); // the line is drawn backwards
      line.setAttribute("marker-start", on ? marks[0] : "none");
      line.setAttribute("marker-end", on ? marks[1] : "none");
    }
  }

  // Faint links and violations pass behind the graph, and leave its layout alone.
  drawArcs() {
    const wanted = new Set([
      ...(this.layers.has("faint") ? faint : []),
      ...(this.layers.has("violations") ? violations.filter((each) => each.serious).slice(0, MOST_MARKED) : []),
      ...this.chosen,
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
    const curves = pairs.filter(([a, b]) => a.box && b.box).map(([a, b]) => curve(a, b, bends));
    const [d, { look }] = [curves.join(""), LAYERS[isFaint ? "faint" : "violations"]];
    const parts = [shape("title", {}, thing.sentence), shape("path", { class: "hit", d }), shape("path", { d, ...look })];
    const group = shape("g", { class: `edge ${thing.type}`, fill: "none" }, ...parts);
    this.things.set(group, thing);
    return group;
  }

  // An enlarged node hides the arrowheads that touch it, so the middle of the link gets one.
  pointer({ line, firm, shape: group }) {
    const [middle, ahead] = [0.5, 0.51].map((share) => line.getPointAtLength(share * line.getTotalLength()));
    const angle = (Math.atan2(ahead.y - middle.y, ahead.x - middle.x) * 180) / Math.PI;
    const stroke = line.getAttribute("stroke");
    const head = shape("polygon", { points: "-7,-6 7,0 -7,6", stroke, fill: firm ? stroke : "#fff" });
    const transform = `translate(${middle.x} ${middle.y}) rotate(${angle})`;
    group.append(shape("g", { class: "pointer", transform }, head));
    return head;
  }

  highlight(chosen, near = []) {
    for (const element of this.frame.querySelectorAll(".pointer")) element.remove();
    for (const element of this.frame.querySelectorAll(".lit, .enlarged")) {
      element.classList.remove("lit", "chosen", "enlarged");
    }
    this.chosen = chosen;
    this.drawArcs();
    const lit = [...new Set([...near, ...chosen])].filter((thing) => thing.shape?.isConnected);
    for (const thing of lit) thing.shape.classList.add("lit");
    for (const thing of chosen) thing.shape?.classList.add("chosen");
    this.frame.classList.toggle("focused", lit.length > 0);

    const litNodes = lit.filter((thing) => thing.type === "node");
    this.viewport.reveal(litNodes.map((node) => node.shape));
    const few = litNodes.length <= MOST_ENLARGED;
    const shapes = (!lit.length ? this.hubs : few ? litNodes : []).map((node) => node.shape);
    for (const element of shapes) element.parentNode.append(element); // on top of the rest
    const arrows = lit.filter((link) => few && link.line && isArrow(link));
    this.enlarged = [...shapes, ...arrows.map((link) => this.pointer(link))];
    for (const element of this.enlarged) element.classList.add("enlarged");
    this.rescale(this.viewport.scale);
  }
}
