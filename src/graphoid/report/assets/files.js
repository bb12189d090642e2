// Taking the findings elsewhere: as files, and on paper.

const KEY = { height: 20, sample: 44, letter: 6.2, margin: 12 }; // points
const LONGEST_PNG = 6000; // pixels
const MOST_PLATES = 24; // plots in print

function download(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The whole picture with the layers that are on, and under it the legend and the captions.
function standalone(picture) {
  const svg = picture.viewport.svg.cloneNode(true);
  for (const element of svg.querySelectorAll(".hit, .pointer")) element.remove();
  const { x, y, ...size } = picture.viewport.whole;
  const lines = [
    ...picture.layers.legend.children,
    ...document.querySelectorAll("figcaption p, h1, #verdict strong"),
  ];
  let [width, height] = [size.width, size.height];
  for (const line of lines) {
    const [sample, text] = [line.querySelector("svg")?.cloneNode(true), line.textContent.trim()];
    const place = { x: x + KEY.margin, y: y + height, width: KEY.sample, height: KEY.height };
    for (const [name, value] of Object.entries(place)) sample?.setAttribute(name, value);
    const indent = KEY.margin + (sample ? KEY.sample + 6 : 0);
    const look = { fill: "#5f6b7a", "font-size": 11, "font-family": "Helvetica,Arial,sans-serif" };
    svg.append(sample ?? "", shape("text", { x: x + indent, y: place.y + 14, ...look }, text));
    width = Math.max(width, indent + KEY.letter * text.length);
    height += KEY.height;
  }
  height += KEY.margin;
  svg.prepend(shape("rect", { x, y, width, height, fill: "#fff" }));
  const frame = { viewBox: [x, y, width, height].join(" "), width, height };
  for (const [name, value] of Object.entries(frame)) svg.setAttribute(name, value);
  return { text: new XMLSerializer().serializeToString(svg), width, height };
}

async function downloadPicture(picture, form) {
  const { text, width, height } = standalone(picture);
  if (form === "svg") return download("graph.svg", text);
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const scale = Math.min(2, LONGEST_PNG / Math.max(width, height));
  const canvas = make("canvas", { width: scale * width, height: scale * height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => download("graph.png", png));
}

// Paper cannot be clicked, so it gets the plots of the strongest links.
function fillPlates(element) {
  const plotted = links.filter((link) => link.counts).slice(0, MOST_PLATES);
  const plate = (link) =>
    make("div", {}, make("h4", {}, `${linkName(link)}  ${link.figure}`), ...plotOf(link));
  element.replaceChildren(...plotted.map(plate));
}
