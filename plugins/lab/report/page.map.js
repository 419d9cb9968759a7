// A plan view that pans and zooms, with named layers. It knows nothing of decisions.

const MAP_HTML = `
  <div class="controls">
    <span data-part="tools"></span>
    <label data-part="floor-label" hidden>Floor <select data-part="floor" autocomplete="off"></select></label>
    <span class="buttons">
      <button data-part="zoom-in" aria-label="Zoom in">+</button>
      <button data-part="zoom-out" aria-label="Zoom out">&minus;</button>
      <button data-part="fit">Fit</button>
    </span>
  </div>
  <svg data-part="map" class="map" role="application" tabindex="0" aria-label="The map. The arrow keys pan, and + and - zoom."></svg>
  <p data-part="legend" class="legend faint"></p>`;

function svgElement(parent, tag, attributes = {}) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// A click that is no drag sends a bubbling "pick" event to the shape under it.
class MapView {
  // `layers` are names, from the bottom up. `drawLevel` needs "ground" and "obstacles" among them.
  constructor(host, layers) {
    host.innerHTML = MAP_HTML;
    this.parts = partsOf(host);
    this.svg = this.parts.map;
    this.layers = Object.fromEntries(layers.map((name) => [name, svgElement(this.svg, "g", { "data-part": name })]));
    this.legends = new Map();
    this.home = [];
    this.view = [0, 0, 1, 1];
    this.listen();
  }

  // The index of the storey that is shown, or null for all.
  get storey() {
    return this.parts.floor.selectedIndex > 0 ? Number(this.parts.floor.value) : null;
  }

  drawLevel({ storeys, shapes }) {
    this.clear("ground", "obstacles");
    for (const shape of shapes) this.drawShape(shape.ground ? "ground" : "obstacles", shape);
    this.parts.floor.replaceChildren(new Option("all", "all"), ...storeys.map((z, row) => new Option(`near z = ${z}`, row)));
    this.parts["floor-label"].hidden = storeys.length < 2;
    this.setLegend("obstacles", shapes.filter((each) => !each.ground));
    this.outline = this.home = shapes.flatMap((each) => each.rings.flat());
  }

  drawShape(layer, { colour, ground, rings, storeys }) {
    const d = rings.map((ring) => `M${ring.join("L")}Z`).join("");
    const attributes = { d, fill: colour, stroke: ground ? colour : "#5d6875", "stroke-width": 0.6 };
    return this.onStoreys(svgElement(this.layers[layer], "path", attributes), ...storeys);
  }

  drawMark(layer, { at, colour, facing, storey }) {
    const pin = this.onStoreys(this.pin(layer, at, { class: "mark", stroke: colour, fill: "none", "stroke-width": 2 }), storey);
    svgElement(pin, "path", { d: "M-9 0L0 9L9 0L0 -9Z" });
    if (facing) svgElement(pin, "line", { x2: 22 * facing[0], y2: 22 * facing[1] });
    return pin;
  }

  clear(...layers) {
    for (const name of layers) {
      this.layers[name].replaceChildren();
      this.setLegend(name, []);
    }
  }

  // A group at a point, whose contents are measured in pixels, whatever the zoom.
  pin(layer, at, attributes = {}) {
    const group = svgElement(this.layers[layer], "g", attributes);
    group.classList.add("pin");
    this.move(group, at);
    return group;
  }

  move(pin, [x, y]) {
    pin.style.transform = `translate(${x}px, ${y}px) scale(var(--pixel))`;
  }

  // Hides a shape while a storey outside this range is shown.
  onStoreys(shape, lowest, highest = lowest) {
    Object.assign(shape.dataset, { lowest, highest });
    const { storey } = this;
    shape.classList.toggle("elsewhere", storey !== null && (storey < lowest || highest < storey));
    return shape;
  }

  // A layer's entries in the legend, each with a label, a colour, and isDiamond if it is a mark.
  setLegend(layer, entries) {
    this.legends.set(layer, entries);
    const all = Object.keys(this.layers).reverse().flatMap((name) => this.legends.get(name) ?? []);
    const signs = [...new Map(all.map((each) => [each.label, each])).values()].map(({ label, colour, isDiamond }) => {
      const sign = swatch(colour);
      sign.classList.toggle("diamond", Boolean(isDiamond));
      return element("span", sign, label);
    });
    this.parts.legend.replaceChildren(...signs, "Drag or use the arrow keys to pan, and scroll to zoom.");
  }

  listen() {
    const { svg } = this;
    const place = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let grip = null;
    svg.addEventListener("pointerdown", (event) => {
      grip = { at: place(event), x: event.clientX, y: event.clientY, target: event.target };
      svg.setPointerCapture(event.pointerId);
    });
    svg.addEventListener("pointermove", (event) => {
      if (!grip) return;
      const now = place(event);
      this.look(this.view[0] + grip.at.x - now.x, this.view[1] + grip.at.y - now.y, this.view[2], this.view[3]);
    });
    svg.addEventListener("pointerup", (event) => {
      const isClick = grip && Math.hypot(event.clientX - grip.x, event.clientY - grip.y) < 4;
      if (isClick) grip.target.dispatchEvent(new Event("pick", { bubbles: true }));
      grip = null;
    });
    svg.addEventListener("pointercancel", () => { grip = null; });
    svg.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, place(event));
    }, { passive: false });
    svg.addEventListener("keydown", (event) => {
      const [left, top, width, height] = this.view;
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
      const factor = { "+": 1 / 1.5, "=": 1 / 1.5, "-": 1.5 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || !(step || factor)) return;
      event.preventDefault();
      if (step) this.look(left + 0.1 * width * step[0], top + 0.1 * height * step[1], width, height);
      else this.zoom(factor);
    });
    this.parts["zoom-in"].addEventListener("click", () => this.zoom(1 / 1.5));
    this.parts["zoom-out"].addEventListener("click", () => this.zoom(1.5));
    this.parts.fit.addEventListener("click", () => this.fit());
    this.parts.floor.addEventListener("change", () => {
      for (const shape of svg.querySelectorAll("[data-lowest]")) this.onStoreys(shape, shape.dataset.lowest, shape.dataset.highest);
    });
    new ResizeObserver(() => this.look(...this.view)).observe(svg);
  }

  // Shows these points, as the Fit button does from then on.
  fit(points = this.home) {
    this.home = points;
    const [left, top, right, bottom] = [Math.min, Math.max].flatMap((pick) =>
      [0, 1].map((axis) => points.reduce((most, point) => pick(most, point[axis]), points[0]?.[axis] ?? 0)));
    const rim = 0.03 * Math.max(right - left, bottom - top, 1);
    this.look(left - rim, top - rim, right - left + 2 * rim, bottom - top + 2 * rim);
  }

  zoom(factor, about) {
    const [left, top, width, height] = this.view;
    const { x, y } = about ?? { x: left + width / 2, y: top + height / 2 };
    if (width * factor < 0.5 || width * factor > 1e6) return;
    this.look(x - (x - left) * factor, y - (y - top) * factor, width * factor, height * factor);
  }

  look(...view) {
    this.view = view;
    this.svg.setAttribute("viewBox", view.join(" "));
    this.svg.style.setProperty("--pixel", 1 / (this.svg.getScreenCTM()?.a || 1));
  }
}
