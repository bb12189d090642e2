// The panel beside the picture. It shows one view at a time: every link, the variables that a
// search found, or the evidence for one thing. Going back restores the last view and its focus.

const LISTED = 100;

const heading = (...parts) => make("h3", { tabIndex: -1 }, ...parts);
const textButton = (onclick, ...children) =>
  make("button", { type: "button", className: "link", onclick }, ...children);

function facts(entries) {
  const known = Object.entries(entries).filter(([, text]) => text);
  return make(
    "dl",
    {},
    ...known.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]),
  );
}

function bars(className, title, rows) {
  const cells = rows.flatMap(([name, share, text]) => [
    make("span", {}, name),
    make("i", { style: `width: ${100 * share}%` }),
    make("b", {}, text),
  ]);
  return rows.length
    ? [make("h4", {}, title), make("div", { className: `bars ${className}` }, ...cells)]
    : [];
}

function plotOf(link) {
  if (link.ends.some((end) => end.kind === "hidden"))
    return [quiet("A hidden variable has no values to plot.")];
  if (link.lag) return [quiet("A link with a lag has no plot.")];
  if (!link.counts) return [quiet("This result holds no rows, so there is no plot.")];
  if (!total(link.counts)) return [quiet("No sampled row has both values, so there is no plot.")];
  const [svg, caption] = plot(...link.ends, link.counts, link.averages);
  return [svg, quiet(caption)];
}

class Panel {
  constructor(element, search, picture) {
    Object.assign(this, { element, search, picture, views: [] });
    this.home();
  }

  // A view has the `parts` of the panel, and the things that are `chosen` and `near` in the picture.
  display(view) {
    const back = this.views.length > 1 ? [textButton(() => this.back(), "‹ Back")] : [];
    this.element.replaceChildren(...back, ...view.parts);
    this.element.scrollTop = view.scrolled ?? 0;
    this.picture?.highlight(view.chosen ?? [], view.near);
  }

  open(view, opener) {
    Object.assign(this.views.at(-1), { scrolled: this.element.scrollTop, opener });
    this.views.push(view);
    this.display(view);
  }

  home() {
    this.search.value = "";
    this.views = [this.views[0] ?? this.overview()];
    this.display(this.views[0]);
  }

  back() {
    if (this.views.length === 1) return;
    this.views.pop();
    if (this.views.length === 1) this.search.value = "";
    this.display(this.views.at(-1));
    const { opener } = this.views.at(-1);
    (opener?.isConnected ? opener : this.search).focus();
  }

  choose(thing, opener) {
    const view =
      { node: this.nodeView, violation: this.violationView }[thing.type] ?? this.linkView;
    this.open({ chosen: [thing], near: thing.ends, ...view.call(this, thing) }, opener);
    this.element.querySelector("h3").focus({ preventScroll: true });
  }

  // The shortest names come first, so a whole name finds itself.
  find() {
    if (!this.search.value) return this.home();
    const found = nodes.filter((node) => named(node, this.search.value));
    found.sort((one, other) => one.name.length - other.name.length);
    const list = this.list(found, (node) => [node.name, counted(node.links.length, "link")]);
    this.views.length = 1;
    this.open(
      { chosen: found, parts: [heading(`${counted(found.length, "variable")} found`), list] },
      this.search,
    );
    return found;
  }

  button(thing, ...children) {
    return textButton((event) => this.choose(thing, event.currentTarget), ...children);
  }

  list(things, describe) {
    const element = make("ul", {});
    const extend = (from) => {
      for (const thing of things.slice(from, from + LISTED)) {
        const [text, figure] = describe(thing);
        const parts = [make("span", {}, text), make("span", { className: "quiet" }, figure)];
        element.append(
          make("li", {}, Object.assign(this.button(thing, ...parts), { className: "row" })),
        );
      }
      const next = from + LISTED;
      const more = () => {
        element.lastChild.remove();
        extend(next);
        element.children[next].firstChild.focus();
      };
      if (next < things.length) element.append(make("li", {}, textButton(more, "Show more")));
    };
    extend(0);
    return element;
  }

  // A heading and a list for each group that is not empty.
  groups(entries, name) {
    return entries.flatMap(([title, things]) =>
      things.length
        ? [
            make("h4", {}, capitalised(title)),
            this.list(things, (each) => [name(each), each.figure ?? ""]),
          ]
        : [],
    );
  }

  overview() {
    const hint = links.length ? "Choose one here or in the picture to see its evidence." : "";
    const kinds = data.groups.map((group) => [group, links.filter((link) => link.group === group)]);
    return {
      parts: [heading(counted(links.length, "link")), quiet(hint), ...this.groups(kinds, linkName)],
    };
  }

  nodeView(node) {
    const isCausal = (link) => link.firm && link.symbol === "->";
    const endingAt = (end) =>
      node.links.filter((link) => isCausal(link) && link.ends[end] === node);
    const rest = node.links.filter((link) => !isCausal(link));
    const kinds = [
      ["causes", endingAt(1)],
      ["effects", endingAt(0)],
      ...data.groups.map((group) => [group, rest.filter((link) => link.group === group)]),
      ["faint links", node.faint],
      ["violations", node.violations],
    ];
    const others = (thing) => namesOf(thing.ends.filter((end) => end !== node));
    const name = (thing) =>
      isArrow(thing) && !isCausal(thing)
        ? linkName(thing)
        : `${others(thing) || "itself"}${lagText(thing)}`;
    const regimes = node.regimes.join(", ");
    const about = [node.kind, counted(node.links.length, "link")].filter(Boolean).join(", ");
    return {
      near: [
        ...node.links.flatMap((link) => [link, ...link.ends]),
        ...node.faint,
        ...node.violations,
      ],
      parts: [
        heading(node.name),
        quiet(about),
        regimes && make("p", {}, `Its mechanism differs in: ${regimes}.`),
        ...this.groups(kinds, name),
      ],
    };
  }

  linkView(link) {
    const [a, b] = link.ends.map((end) => this.button(end, end.name));
    const leaning = link.leaning && `${linkName(link.leaning)}, not firm`;
    const parts = [
      heading(a, ` ${SIGNS[link.symbol]} `, b, lagText(link)),
      make("p", {}, link.sentence),
      link.unneeded ? make("p", { className: "warning" }, "The data do not need this link.") : "",
      facts({
        Strength: link.figure,
        Test: link.test,
        Knowledge: link.knowledge,
        Leaning: leaning,
      }),
      ...bars("probabilities", "Probability, if the model is right", link.probabilities),
      ...bars("shares", "Share of resampled tables", link.shares),
      ...plotOf(link),
    ];
    return { parts };
  }

  violationView(violation) {
    const size = `${violation.figure}, ${violation.serious ? "serious" : "negligible"}`;
    const parts = [
      heading("Violation"),
      make("p", {}, violation.sentence),
      quiet(
        "The graph says otherwise. A link may be missing or point the wrong way, or something unmeasured may lie behind both.",
      ),
      facts({ Size: size, Test: violation.test }),
      ...this.groups(
        [
          ["related", violation.ends],
          ["held fixed", violation.given],
        ],
        (node) => node.name,
      ),
    ];
    return { near: [...violation.ends, ...violation.given], parts };
  }
}
