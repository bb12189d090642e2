// Lighting up parts of the picture. Where it is too large to read, the nodes that matter keep a
// readable size: those in focus, or else the hubs.

const READABLE = 0.75; // pixels per point
const MOST_ENLARGED = 30;
const CROWD = 600; // nodes and links
const HUB_CANDIDATES = 200;

class Picture {
  // Each node and link has its SVG group as `shape`, unless the picture leaves it out.
  constructor(frame, legend) {
    this.frame = frame;
    this.enlarged = [];
    const drawn = [...nodes, ...links].filter((thing) => thing.shape);
    this.things = new Map(drawn.map((thing) => [thing.shape, thing]));
    for (const node of nodes) node.box = node.shape?.getBBox();
    for (const link of links.filter((link) => link.shape)) {
      link.line = link.shape.querySelector("path");
      link.line.before(shape("path", { class: "hit", d: link.line.getAttribute("d") }));
    }
    this.layers = new Layers(frame.querySelector("svg"), legend, this.things);
    this.viewport = new Viewport(frame, (scale) => this.rescale(scale));
    frame.classList.toggle("crowded", drawn.length > CROWD);
    this.hubs = drawn.length > CROWD ? this.hubsApart(nodes.filter((node) => node.shape)) : [];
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
    some.sort((one, other) => other.links.length - one.links.length);
    for (const node of some.slice(0, HUB_CANDIDATES)) {
      if (!kept.some((other) => covers(node, other))) kept.push(node);
    }
    return kept.slice(0, MOST_ENLARGED);
  }

  rescale(scale) {
    const growth = Math.max(1, READABLE / scale);
    for (const element of this.enlarged) element.style.setProperty("--growth", growth);
    this.frame.classList.toggle("distant", growth > 1.3);
  }

  // An enlarged node hides the arrowheads that touch it, so the middle of the link gets one.
  pointer({ line, firm, shape: group }) {
    const [middle, ahead] = [0.5, 0.51].map((share) =>
      line.getPointAtLength(share * line.getTotalLength()),
    );
    const angle = (Math.atan2(ahead.y - middle.y, ahead.x - middle.x) * 180) / Math.PI;
    const stroke = line.getAttribute("stroke");
    const head = shape("polygon", {
      points: "-7,-6 7,0 -7,6",
      stroke,
      fill: firm ? stroke : "#fff",
    });
    const transform = `translate(${middle.x} ${middle.y}) rotate(${angle})`;
    group.append(shape("g", { class: "pointer", transform }, head));
    return head;
  }

  highlight(chosen, near = []) {
    for (const element of this.frame.querySelectorAll(".pointer")) element.remove();
    for (const element of this.frame.querySelectorAll(".lit, .enlarged")) {
      element.classList.remove("lit", "chosen", "enlarged");
    }
    this.layers.drawArcs(chosen);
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
