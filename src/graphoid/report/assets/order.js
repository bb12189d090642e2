// Putting the variables in time order, and writing that order as a knowledge file.

const UNCAUSED = 0; // the number that a reader gives to what nothing can cause
const MOST_UNFILTERED = 20; // variables; fewer are quicker to number one by one

// The lines that say the order. `times` has the number of each node that has one.
function orderLines(times) {
  const at = (time) =>
    [...times.keys()].filter((node) => times.get(node) === time).map((node) => node.written);
  const steps = [...new Set(times.values())]
    .filter((time) => time !== UNCAUSED)
    .sort((one, other) => one - other);
  const tiers =
    steps.length > 1 ? [`tiers: ${steps.map((time) => at(time).join(", ")).join(" < ")}`] : [];
  return [...at(UNCAUSED).map((name) => `not * -> ${name}`), ...tiers];
}

// How many links without a firm direction the order directs, and which firm arrows it denies.
function orderStatus(times) {
  const precedes = (a, b) =>
    times.get(a) < times.get(b) || (times.get(a) === UNCAUSED && !times.has(b));
  const open = links.filter((link) => !link.firm);
  const directed = open.filter(({ ends: [a, b] }) => precedes(a, b) || precedes(b, a));
  const denied = links.filter(
    ({ firm, lag, symbol, ends: [a, b] }) =>
      firm && !lag && symbol === "->" && (precedes(b, a) || times.get(b) === UNCAUSED),
  );
  const against = denied.length
    ? ` It runs against ${denied.slice(0, 5).map(linkName).join(", ")}${denied.length > 5 ? " and more" : ""}.`
    : "";
  return `This order directs ${directed.length} of the ${counted(open.length, "link")} without a firm direction.${against}`;
}

function setUpOrder() {
  const [filter, all, text, save] = ["filter", "all", "text", "save"].map((name) =>
    byId(`order-${name}`),
  );
  const rows = nodes
    .filter((node) => node.kind !== "hidden")
    .map((node) => {
      const input = make("input", {
        type: "number",
        min: 0,
        inputMode: "numeric",
        oninput: update,
      });
      return { node, input, label: make("label", {}, input, make("span", {}, node.name)) };
    });

  function update() {
    const given = rows.filter(({ input }) => input.valueAsNumber >= 0);
    const times = new Map(given.map(({ node, input }) => [node, input.valueAsNumber]));
    const lines = orderLines(times);
    save.disabled = !lines.length;
    byId("order-status").textContent = lines.length
      ? orderStatus(times)
      : "Give a 0, or two different numbers.";
    text.textContent = lines.length ? [...new Set([...data.knowledge, ...lines])].join("\n") : "";
  }

  filter.oninput = () => {
    for (const { node, label } of rows) label.hidden = !named(node, filter.value);
    all.value = "";
  };
  all.oninput = () => {
    for (const { input, label } of rows) if (!label.hidden) input.value = all.value;
    update();
  };
  save.onclick = () => download(save.dataset.name, `${text.textContent}\n`);
  filter.parentNode.hidden = rows.length <= MOST_UNFILTERED;
  byId("order-list").append(...rows.map((row) => row.label));
  update();
}
