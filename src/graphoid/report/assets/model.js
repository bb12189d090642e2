// The result, with positions turned into references. Each thing has a `type`, and the `ends` that
// it joins unless it is a node.

const data = JSON.parse(byId("data").textContent);
const { nodes, faint, violations } = data;
const nodesAt = (positions) => positions.map((i) => nodes[i]);
const strongestFirst = (things) => [...things].sort((one, other) => other.strength - one.strength);

for (const [i, node] of nodes.entries()) {
  Object.assign(node, { type: "node", shape: byId(`n${i}`), links: [], faint: [], violations: [] });
}
for (const [i, link] of data.links.entries()) {
  Object.assign(link, { type: "link", shape: byId(`e${i}`), ends: nodesAt(link.ends) });
  if (link.leaning) link.leaning.ends = nodesAt(link.leaning.ends);
}
for (const link of faint)
  Object.assign(link, { type: "faint", symbol: "--", ends: nodesAt(link.ends) });
for (const violation of violations) {
  const [x, y, given] = [violation.x, violation.y, violation.given].map(nodesAt);
  Object.assign(violation, { type: "violation", x, y, given, ends: [...x, ...y] });
}

const links = strongestFirst(data.links);
for (const [key, things] of Object.entries({ links, faint: strongestFirst(faint), violations })) {
  for (const thing of things) for (const end of new Set(thing.ends)) end[key].push(thing);
}

const SIGNS = { "->": "→", "--": "—", "<->": "↔", "o->": "o→", "o-o": "o–o" };
const lagText = ({ lag }) => (lag ? `, lag ${lag}` : "");
const linkName = ({ ends, symbol, lag }) =>
  `${ends[0].name} ${SIGNS[symbol]} ${ends[1].name}${lagText({ lag })}`;
const namesOf = (some) => some.map((node) => node.name).join(", ");
const isArrow = (link) => ["->", "o->"].includes(link.symbol);
const named = (node, text) => node.name.toLowerCase().includes(text.trim().toLowerCase());
