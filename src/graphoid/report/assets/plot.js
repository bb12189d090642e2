// The plot of a link's two variables, drawn from counts and averages in bins.

const PLOT = { width: 320, height: 225, left: 72, right: 304, top: 8, bottom: 186 };

function shortened(text, most, attributes) {
  const letters = [...text];
  if (letters.length <= most) return shape("text", attributes, text);
  const start = letters.slice(0, most - 1).join("");
  return shape("text", attributes, `${start}…`, shape("title", {}, text));
}

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const binsOf = (axis) => axis.labels.length - (axis.categorical ? 0 : 1);

// Each tick is a position in bins and a label.
function ticks(axis) {
  return axis.labels
    .map((label, i) => [axis.categorical ? i + 0.5 : i, label])
    .filter(([, label]) => label);
}

// A mark for each average, joined by a line unless x has levels. Outliers can pull an average off
// the axis, and it then gets a triangle at the rim. The farthest also gets its value.
function trend(averages, x, y) {
  const { left, right, top, bottom } = PLOT;
  const [across, up] = [binsOf(x.axis), binsOf(y.axis)];
  const points = averages.flatMap((place, i) => {
    if (place === null) return [];
    const [first, step] = y.axis.scale;
    const within = Math.max(0, Math.min(up, place));
    const at = [
      left + ((i + 0.5) * (right - left)) / across,
      bottom - (within * (bottom - top)) / up,
    ];
    const decimals = Math.min(100, Math.max(0, 1 - Math.floor(Math.log10(step))));
    return [
      { at, beyond: place - within, value: Number((first + place * step).toFixed(decimals)) },
    ];
  });
  const marks = points.map(({ at, beyond, value }) => {
    const outline = beyond
      ? `m-4,0l4,${-7 * Math.sign(beyond)}l4,${7 * Math.sign(beyond)}z`
      : "m-2,0a2,2 0 1 0 4,0a2,2 0 1 0 -4,0";
    return shape(
      "path",
      { class: "average", d: `M${at}${outline}` },
      shape("title", {}, `Average: ${value}`),
    );
  });
  const line = x.axis.categorical
    ? []
    : points.filter((point) => !point.beyond).map((point) => point.at);
  const farthest = points
    .filter((point) => point.beyond)
    .sort((a, b) => Math.abs(b.beyond) - Math.abs(a.beyond));
  const figure = farthest.slice(0, 1).map(({ at: [across, down], beyond, value }) => {
    const anchor = across > (left + right) / 2 ? "end" : "start";
    return shape(
      "text",
      { class: "name", x: across, y: down + (beyond > 0 ? 12 : -4), "text-anchor": anchor },
      value,
    );
  });
  return [shape("polyline", { class: "trend", points: line.join(" ") }), ...marks, ...figure];
}

// The picture and its caption. Shading is within each level of a categorical variable, so that
// a rare level's rows can be compared with a common one's.
function plot(x, y, counts, averages) {
  const { width, height, left, right, top, bottom } = PLOT;
  const [across, up] = [binsOf(x.axis), binsOf(y.axis)];
  const [wide, tall] = [(right - left) / across, (bottom - top) / up];
  const columns = Array.from({ length: across }, (_, i) => counts.slice(i * up, (i + 1) * up));
  const within = x.axis.categorical ? x : y.axis.categorical ? y : null;
  const base = (i, j) =>
    within === x ? total(columns[i]) : within ? total(columns.map((c) => c[j])) : 1;
  const cells = columns
    .flatMap((column, i) => column.map((rows, j) => ({ i, j, rows })))
    .filter((cell) => cell.rows);
  const weight = ({ i, j, rows }) => rows / (base(i, j) + 20); // a level of two rows stays pale
  const darkest = Math.max(...cells.map(weight));
  const numbered = x.axis.categorical && y.axis.categorical && across <= 8;

  const label = `${y.name} against ${x.name}`;
  const svg = shape("svg", {
    class: "plot",
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": label,
  });
  svg.append(
    shape("rect", { class: "frame", x: left, y: top, width: right - left, height: bottom - top }),
  );
  for (const cell of cells) {
    const { i, j, rows } = cell;
    const box = { x: left + i * wide, y: bottom - (j + 1) * tall, width: wide, height: tall };
    const shade = 0.04 + 0.86 * (weight(cell) / darkest) ** 0.75;
    svg.append(
      shape("rect", { class: "cell", ...box, opacity: shade }, shape("title", {}, `Rows: ${rows}`)),
    );
    if (numbered) {
      const place = { x: box.x + wide / 2, y: box.y + tall / 2 + 3.5, "text-anchor": "middle" };
      const share = rows / base(i, j);
      const percent = share < 0.005 ? "<1" : Math.round(100 * share);
      svg.append(
        shape("text", { ...place, fill: shade > 0.7 ? "#fff" : "#1f2933" }, `${percent}%`),
      );
    }
  }
  svg.append(...trend(averages, x, y));

  const letters = x.axis.categorical ? Math.max(3, Math.floor(wide / 6)) : 16;
  for (const [at, text] of ticks(x.axis)) {
    svg.append(
      shortened(text, letters, { x: left + at * wide, y: bottom + 13, "text-anchor": "middle" }),
    );
  }
  for (const [at, text] of ticks(y.axis)) {
    svg.append(
      shortened(text, 10, { x: left - 5, y: bottom - at * tall + 3.5, "text-anchor": "end" }),
    );
  }
  const name = { class: "name", "text-anchor": "middle" };
  svg.append(
    shortened(x.name, 40, { ...name, x: (left + right) / 2, y: height - 7 }),
    shortened(y.name, 30, {
      ...name,
      transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`,
    }),
  );

  const shading = within
    ? `Darker is a larger share of that level of ${within.name}.`
    : "Darker is more rows.";
  const places = averages.filter((place) => place !== null);
  const beyond = places.some((place) => place < 0 || place > up)
    ? " Triangles are averages beyond the axis."
    : "";
  const line = places.length
    ? ` Dots mark the average of ${y.name} in these rows.${beyond}`
    : "";
  const rows = total(counts).toLocaleString("en");
  return [svg, `${rows} rows, with no other variable held fixed. ${shading}${line}`];
}
