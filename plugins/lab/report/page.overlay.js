// One decision on a MapView: its heat map, actors, candidates and the selected one's route.

const VETOED = "#f6c3ba";
const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
const BANDS = 24;

function heatColour(share) {
  const place = Math.min(Math.max(share, 0), 1) * (VIRIDIS.length - 1);
  const row = Math.min(Math.floor(place), VIRIDIS.length - 2);
  return `rgb(${VIRIDIS[row].map((low, k) => Math.round(low + (VIRIDIS[row + 1][k] - low) * (place - row)))})`;
}

class DecisionOverlay {
  // The layers that it draws on. The first belongs under the obstacles, and the rest over them.
  static LAYERS = ["heat-map", "marks", "routes", "dots", "actors"];

  // It follows the panel's weights and selection until `remove` is called.
  constructor(map, overlay, panel) {
    Object.assign(this, { map, overlay, panel, listening: new AbortController() });
    this.draw();
    this.addControls();
    const [repaint, options] = [() => this.paint(), { signal: this.listening.signal }];
    panel.addEventListener("change", repaint, options);
    for (const menu of [this.menu, map.parts.floor]) menu.addEventListener("change", repaint, options);
    map.layers.dots.addEventListener("pick", (event) => panel.select(Number(event.target.dataset.row)), options);
    this.paint();
  }

  remove() {
    this.listening.abort();
    this.controls.remove();
    this.map.clear(...DecisionOverlay.LAYERS);
  }

  // The points that the map should start by showing.
  get extent() {
    const { view, actors, marks, candidates, squares } = this.overlay;
    const corners = squares.at.flatMap(([x, y]) => [-0.5, 0.5].map((k) => [x + k * squares.side, y + k * squares.side]));
    return view ?? [...this.map.outline, ...[...actors, ...marks, ...candidates].map((each) => each.at), ...corners];
  }

  draw() {
    const { map, overlay } = this;
    for (const mark of overlay.marks) map.drawMark("marks", mark);
    this.route = svgElement(map.layers.routes, "polyline", { class: "route", "data-part": "route" });
    // The best are drawn last, so that they lie on top.
    this.dots = [...overlay.candidates.entries()].reverse().map(([row, { at, storey }]) =>
      svgElement(map.onStoreys(map.pin("dots", at), storey), "circle", { r: 5, "data-row": row })).reverse();
    this.ring = map.pin("dots", [0, 0], { class: "ring" });
    svgElement(this.ring, "circle", { r: 10 });
    for (const { at, colour, facing, storey } of overlay.actors) {
      const pin = map.onStoreys(map.pin("actors", at, { class: "actor", fill: colour }), storey);
      if (facing) svgElement(pin, "line", { x2: 20 * facing[0], y2: 20 * facing[1], stroke: colour, "stroke-width": 3 });
      svgElement(pin, "circle", { r: 8, stroke: "#fff", "stroke-width": 2 });
    }
    map.setLegend("actors", overlay.actors);
    map.setLegend("marks", overlay.marks.map((each) => ({ ...each, isDiamond: true })));
    map.setLegend("heat-map", [
      ...(overlay.heat.length ? [{ label: "vetoed", colour: VETOED }] : []),
      { label: "best", colour: "#ffc928" },
      { label: "candidate (a dot; white if vetoed)", colour: heatColour(0.5) },
    ]);
  }

  addControls() {
    const scorers = this.panel.data.scorers.map((scorer, row) => new Option(scorer.id, row));
    this.menu = Object.assign(element("select", new Option("total", "total"), ...scorers, new Option("none", "none")), { autocomplete: "off" });
    this.menu.dataset.part = "heat";
    const gradient = element("i");
    gradient.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(heatColour)})`;
    this.scale = styled("scale", "span", element("span"), gradient, element("span"));
    this.controls = element("span", element("label", this.overlay.heat.length ? "Heat map " : "Colour by ", this.menu), this.scale);
    this.map.parts.tools.append(this.controls);
  }

  paint() {
    const { scores, best, selected, data } = this.panel;
    const { squares, heat } = this.overlay;
    const [shown, { storey }] = [this.menu.value, this.map];
    // A candidate's or a square's number, or null if that is vetoed.
    const valueOf = shown === "total" || shown === "none" ? (rated) => scores.totalOf(rated) : (rated) => rated.raw[Number(shown)];
    const [ofSquares, ofDots] = [shown === "none" ? [] : heat, data.candidates].map((rows) => rows.map(valueOf));
    const known = [...ofSquares, ...ofDots].filter((value) => value !== null);
    const least = known.reduce((a, b) => Math.min(a, b), Infinity);
    const most = known.reduce((a, b) => Math.max(a, b), -Infinity);
    const share = (value) => (most > least ? (value - least) / (most - least) : 0.5);
    this.scale.hidden = !known.length;
    [this.scale.firstChild.textContent, this.scale.lastChild.textContent] = [least, most].map((value) => fixed(value, 2));

    // One path for each colour is far quicker than an element for each square. Where storeys
    // overlap and all are shown, the lowest has the square.
    // Squares overlap a little, or their rounded places would leave seams.
    const [paths, taken, side] = [new Map(), new Set(), 1.03 * squares.side];
    const rows = [...ofSquares.keys()].sort((a, b) => squares.storey[a] - squares.storey[b]);
    for (const row of rows) {
      const [x, y] = squares.at[row];
      if ((storey !== null && squares.storey[row] !== storey) || taken.has(`${x} ${y}`)) continue;
      taken.add(`${x} ${y}`);
      const colour = ofSquares[row] === null ? VETOED : heatColour(Math.round(share(ofSquares[row]) * BANDS) / BANDS);
      paths.set(colour, `${paths.get(colour) ?? ""}M${x - side / 2} ${y - side / 2}h${side}v${side}h${-side}z`);
    }
    this.map.layers["heat-map"].replaceChildren();
    for (const [fill, d] of paths) svgElement(this.map.layers["heat-map"], "path", { d, fill });

    this.dots.forEach((dot, row) => {
      dot.setAttribute("class", `candidate${scores.totals[row] === null ? " vetoed" : ""}${row === best ? " best" : ""}`);
      dot.setAttribute("fill", heatColour(share(ofDots[row] ?? least)));
    });
    const chosen = this.overlay.candidates[selected];
    this.route.setAttribute("points", chosen ? chosen.route.join(" ") : "");
    this.ring.style.display = chosen ? "" : "none";
    if (chosen) this.map.move(this.ring, chosen.at);
  }
}
