// Joining the parts, and listening to the reader.

const [canvas, search, explorer] = [
  byId("canvas"),
  byId("search"),
  document.querySelector(".explorer"),
];
const picture = canvas && new Picture(canvas, document.querySelector(".legend"));
const panel = new Panel(byId("panel"), search, picture);

// A choice from outside the panel starts afresh, so one step back returns to where it was made.
function chooseFrom(opener, thing) {
  panel.home();
  panel.choose(thing, opener);
}

search.addEventListener("input", () => panel.find());
search.addEventListener("keydown", (event) => {
  const first = event.key === "Enter" && panel.find()?.[0];
  if (!first) return;
  event.preventDefault();
  panel.choose(first, search);
});
explorer.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  panel.back();
});

for (const [key, things] of Object.entries({ violation: violations, faint })) {
  for (const anchor of document.querySelectorAll(`a[data-${key}]`)) {
    anchor.onclick = (event) => {
      event.preventDefault();
      explorer.scrollIntoView();
      chooseFrom(anchor, things[anchor.dataset[key]]);
    };
  }
}
for (const button of document.querySelectorAll("#downloads button")) {
  const { file, picture: form } = button.dataset;
  button.onclick = () => (file ? download(file, data.files[file]) : downloadPicture(picture, form));
}
addEventListener("beforeprint", () => {
  panel.home();
  picture?.viewport.reset();
  fillPlates(byId("plates"));
});
addEventListener("afterprint", () => byId("plates").replaceChildren());

if (picture) {
  const { viewport } = picture;
  canvas.addEventListener("click", (event) => {
    if (viewport.dragged) return;
    const thing = picture.thingAt(event.target);
    if (!thing) return panel.home();
    chooseFrom(canvas, thing);
    document.activeElement.scrollIntoView({ block: "nearest" });
  });
  byId("zoom-in").onclick = () => viewport.zoom(1.4);
  byId("zoom-out").onclick = () => viewport.zoom(1 / 1.4);
  byId("zoom-fit").onclick = () => viewport.reset();
  for (const name of Object.keys(LAYERS)) {
    const box = byId(`show-${name}`);
    box?.addEventListener("change", () => picture.layers.show(name, box.checked));
    if (box?.checked) picture.layers.show(name, true);
  }
}
if (byId("order")) setUpOrder();
