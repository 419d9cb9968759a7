// The recording on a map: all the bodies, and the chosen one's view, route and beliefs.

const SHOT_SECONDS = 0.25;
const TRAIL_SECONDS = 5;

// Draws the shapes and marks that come and go, on the map's layer "passing".
class PassingLayers {
  constructor(map) {
    Object.assign(this, { map, drawn: new Map() });
  }

  show(layers) {
    const wanted = new Set(layers);
    for (const [layer, shapes] of this.drawn) {
      if (wanted.delete(layer)) continue;
      for (const shape of shapes) shape.remove();
      this.drawn.delete(layer);
    }
    for (const layer of wanted) {
      const { map } = this;
      this.drawn.set(layer, [...layer.shapes.map((each) => map.drawShape("passing", each)), ...layer.marks.map((each) => map.drawMark("passing", each))]);
    }
  }

  setLegend(layers) {
    this.map.setLegend("passing", layers.flatMap(({ shapes, marks }) => [...shapes, ...marks.map((each) => ({ ...each, isDiamond: true }))]));
  }
}

class Stage {
  constructor(host, recording, onPick) {
    const map = new MapView(host, ["ground", "obstacles", "passing", "under", "bodies", "focus"]);
    Object.assign(this, { map, recording, passing: new PassingLayers(map), marks: { shapes: [], marks: recording.level.marks } });
    map.drawLevel(recording.level);
    map.parts.tools.replaceChildren(element("b", recording.title ?? ""));
    this.passing.setLegend([this.marks, ...recording.layers.map(([, , layer]) => layer)]);
    map.setLegend("bodies", recording.groups);
    map.setLegend("under", recording.shots.length ? [{ label: "shot", colour: "#e8590c" }] : []);
    this.pins = recording.bodies.map((body) => {
      const pin = map.pin("bodies", [0, 0], { class: "body", fill: body.style.colour });
      svgElement(pin, "circle", { r: 10 * body.style.size, fill: "transparent", stroke: "none" });
      const drop = svgElement(pin, "path", { d: "M11 0L3 5.2A6 6 0 1 1 3 -5.2Z" });
      svgElement(pin, "title").textContent = body.name;
      pin.addEventListener("pick", () => onPick(body));
      return { pin, drop, size: body.style.size, shown: "" };
    });
    const [cone, trail, route] = [["polygon", "cone"], ["polyline", "trail"], ["polyline", "route"]].map(([tag, name]) => svgElement(map.layers.under, tag, { class: name }));
    const [shots, sightlines] = ["shots", "sightlines"].map((name) => svgElement(map.layers.under, "path", { class: name }));
    this.lines = { cone, trail, route, shots, sightlines };
    const extent = [0, 1].map((axis) => map.outline.reduce(([low, high], at) => [Math.min(low, at[axis]), Math.max(high, at[axis])], [Infinity, -Infinity]));
    this.across = map.outline.length ? Math.hypot(...extent.map(([low, high]) => high - low)) : 100;
    // A view cone ends at the level's edge.
    const [[left, right], [top, bottom]] = extent;
    this.edge = map.outline.length ? [{ rings: [[[left, top], [right, top], [right, bottom], [left, bottom]]], storeys: [0, Infinity] }] : [];
    const visited = recording.bodies.flatMap(({ x, y, storey }) => x.flatMap((_, row) => (row % 10 || storey[row] < 0 ? [] : [[x[row] / 100, y[row] / 100]])));
    // In a large level, the map starts at the part where anything happens.
    map.fit(this.across > 120 && visited.length ? visited.flatMap(([x, y]) => [[x - 15, y - 15], [x + 15, y + 15]]) : map.outline);
  }

  show(time, body, event) {
    const { map, recording } = this;
    const [sample, layers] = [recording.sampleAt(time), recording.layersAt(time)];
    this.passing.show([this.marks, ...layers]);
    recording.bodies.forEach((each, row) => this.place(this.pins[row], recording.poseOf(each, time, sample)));
    const shots = recording.shots.slice(indexAt(recording.shots, time - SHOT_SECONDS) + 1, indexAt(recording.shots, time) + 1);
    this.lines.shots.setAttribute("d", shots.map((each) => `M${each.places.join("L")}`).join(""));
    map.layers.focus.replaceChildren();
    if (event?.places.length === 1) this.ring(event.places[0], "place", 12, "this event");
    this.showAgent(time, body, body && recording.poseOf(body, time, sample), layers);
  }

  // Brings a body into view, if it is out of it.
  reveal(body, time) {
    const [pose, [left, top, width, height]] = [this.recording.poseOf(body, time), this.map.view];
    const [x, y] = pose?.at ?? [left, top];
    if (x < left || x > left + width || y < top || y > top + height) this.map.look(x - width / 2, y - height / 2, width, height);
  }

  place(state, pose) {
    const shown = pose ? `${pose.at} ${pose.heading} ${pose.storey}` : "none";
    if (shown === state.shown) return;
    state.shown = shown;
    state.pin.style.display = pose ? "" : "none";
    if (!pose) return;
    this.map.move(state.pin, pose.at);
    state.drop.setAttribute("transform", `rotate(${pose.heading}) scale(${state.size})`);
    if (state.pin.dataset.lowest !== String(pose.storey)) this.map.onStoreys(state.pin, pose.storey);
  }

  showAgent(time, body, pose, layers) {
    const { map, recording, lines } = this;
    if (body !== this.body) {
      const signs = { "view cone": "#ffc928", route: "#1565d8", [`last ${TRAIL_SECONDS} s (dotted)`]: "#1d2733", ...(body?.has_senses && { "its beliefs": "#a61e8c" }) };
      map.setLegend("focus", body ? Object.entries(signs).map(([label, colour]) => ({ label, colour })) : []);
      this.body = body;
    }
    const points = { cone: [], trail: [], route: [] };
    let sightlines = "";
    if (pose) {
      const opaque = [recording.level, ...layers].flatMap((each) => each.shapes).filter((each) => recording.opaque.includes(each.label));
      points.cone = viewCone(pose, body.fov, body.range ?? this.across, [...opaque, ...this.edge]);
      const past = recording.times.slice(recording.sampleAt(time - TRAIL_SECONDS), recording.sampleAt(time) + 1);
      points.trail = [...past.flatMap((each) => { const then = recording.poseOf(body, each); return then ? [then.at] : []; }), pose.at];
      points.route = pairsOf(changeAt(body.routes, time)[1] ?? []);
      const beliefs = recording.beliefsOf(body, time);
      for (const { threat, state, at, age } of beliefs) {
        const seen = state === IN_SIGHT && recording.poseOf(threat, time);
        if (seen) sightlines += `M${pose.at}L${seen.at}`;
        if (state === REMEMBERED) this.ring(at, "belief", 7, beliefs.length <= 5 && `${threat.name}, ${inSeconds(age)} ago`);
      }
      const target = recording.targetOf(body, time);
      const targetPose = target && recording.poseOf(target, time);
      if (targetPose) this.ring(targetPose.at, "target", 12, "target");
      this.ring(pose.at, "ring", 13, body.name);
    }
    for (const [name, each] of Object.entries(points)) lines[name].setAttribute("points", each.join(" "));
    lines.sightlines.setAttribute("d", sightlines);
  }

  ring(at, className, r, label) {
    const pin = this.map.pin("focus", at);
    svgElement(pin, "circle", { class: className, r });
    if (label) svgElement(pin, "text", { y: className === "belief" ? r + 13 : -r - 4, "text-anchor": "middle" }).textContent = label;
  }
}
