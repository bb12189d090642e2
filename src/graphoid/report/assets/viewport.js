// Panning and zooming the picture, by mouse, touch and keyboard.

const CLOSEST_FIT = 1.35; // pixels per point: a small graph is not blown up to fill the frame
const CLOSEST = 5;

class Viewport {
  // onZoom hears the pixels per point after each change.
  constructor(frame, onZoom) {
    this.frame = frame;
    this.svg = frame.querySelector("svg");
    this.onZoom = onZoom;
    const { x, y, width, height } = this.svg.viewBox.baseVal;
    this.whole = { x, y, width, height };
    this.dragged = false;
    this.reset();
    new ResizeObserver(() => (this.moved ? this.apply() : this.reset())).observe(frame);
    this.listenToPointers();
    frame.addEventListener("keydown", (event) => this.press(event));
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  apply(moved = true) {
    const width = this.frame.clientWidth / this.scale;
    const height = this.frame.clientHeight / this.scale;
    const box = [this.x - width / 2, this.y - height / 2, width, height];
    this.svg.setAttribute("viewBox", box.join(" "));
    this.moved = moved;
    this.onZoom(this.scale);
  }

  scaleFor({ width, height }, margin) {
    const { clientWidth, clientHeight } = this.frame;
    const fitting = Math.min((clientWidth - margin) / width, (clientHeight - margin) / height);
    return Math.max(1e-4, Math.min(CLOSEST_FIT, fitting));
  }

  fit(box, margin, moved) {
    this.x = box.x + box.width / 2;
    this.y = box.y + box.height / 2;
    this.scale = this.scaleFor(box, margin);
    this.apply(moved);
  }

  reset() {
    this.fit(this.whole, 16, false);
  }

  pointAt(clientX, clientY) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  // Move to the elements, unless they are all in sight and large enough to read.
  reveal(elements) {
    if (!elements.length) return;
    const boxes = elements.map((element) => element.getBoundingClientRect());
    const end = (pick, side) => pick(...boxes.map((box) => box[side]));
    const [left, top] = [end(Math.min, "left"), end(Math.min, "top")];
    const [right, bottom] = [end(Math.max, "right"), end(Math.max, "bottom")];
    const seen = this.frame.getBoundingClientRect();
    const inside =
      left >= seen.left && right <= seen.right && top >= seen.top && bottom <= seen.bottom;
    if (inside && this.scale >= 0.6) return;
    const [from, to] = [this.pointAt(left, top), this.pointAt(right, bottom)];
    this.fit({ x: from.x, y: from.y, width: to.x - from.x, height: to.y - from.y }, 110, true);
  }

  pan(right, down) {
    this.x += right / this.scale;
    this.y += down / this.scale;
    this.apply();
  }

  zoom(factor, fixed = { x: this.x, y: this.y }) {
    const farthest = this.scaleFor(this.whole, 16) / 2;
    const scale = Math.max(farthest, Math.min(CLOSEST, this.scale * factor));
    this.x = fixed.x + ((this.x - fixed.x) * this.scale) / scale;
    this.y = fixed.y + ((this.y - fixed.y) * this.scale) / scale;
    this.scale = scale;
    this.apply();
  }

  // A plain wheel scrolls the page. A pinch on a touchpad arrives as a wheel with Ctrl.
  wheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoom(Math.exp(-pixels / 400), this.pointAt(event.clientX, event.clientY));
  }

  press(event) {
    const action = {
      ArrowLeft: () => this.pan(-60, 0),
      ArrowRight: () => this.pan(60, 0),
      ArrowUp: () => this.pan(0, -60),
      ArrowDown: () => this.pan(0, 60),
      "+": () => this.zoom(1.4),
      "=": () => this.zoom(1.4),
      "-": () => this.zoom(1 / 1.4),
      0: () => this.reset(),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // One pointer drags, and two pinch and drag. A press that hardly moves stays a click. One finger
  // that starts up or down scrolls the page, and the browser then cancels its pointer.
  listenToPointers() {
    const pointers = new Map();
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.frame.addEventListener("pointerdown", (event) => {
      if (event.button === 0) pointers.set(event.pointerId, event);
      this.dragged = false;
    });
    addEventListener("pointermove", (event) => {
      const last = pointers.get(event.pointerId);
      if (!last || (!this.dragged && distance(last, event) < 4)) return;
      const upright =
        Math.abs(last.clientY - event.clientY) > Math.abs(last.clientX - event.clientX);
      if (!this.dragged && upright && event.pointerType === "touch" && pointers.size === 1) return;
      this.dragged = true;
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (other) {
        const factor = distance(event, other) / (distance(last, other) || 1);
        this.zoom(
          factor,
          this.pointAt((other.clientX + last.clientX) / 2, (other.clientY + last.clientY) / 2),
        );
      }
      this.pan(
        (last.clientX - event.clientX) / pointers.size,
        (last.clientY - event.clientY) / pointers.size,
      );
    });
    for (const type of ["pointerup", "pointercancel"]) {
      addEventListener(type, (event) => pointers.delete(event.pointerId));
    }
  }
}
