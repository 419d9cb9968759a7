// A recording's data, and what was so at any time.

const PROBLEMS = ["stall", "failure"];
const TEAM_COLOURS = { blue: "#1565d8", red: "#d6332b", green: "#009e73", yellow: "#e69f00" };
const CROWD = 60;
const [UNKNOWN, REMEMBERED, IN_SIGHT] = [0, 1, 2];

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// The index of the last item that is no later than a time, or -1.
function indexAt(items, time, timeOf = (item) => item.time) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

const changeAt = (changes, time) => changes[indexAt(changes, time, ([at]) => at)] ?? [time, null];
const pairsOf = (flat) => Array.from({ length: flat.length / 2 }, (_, row) => [flat[2 * row], flat[2 * row + 1]]);
const inSeconds = (time) => `${fixed(time, 1)} s`;

class Recording {
  constructor(data) {
    Object.assign(this, data);
    this.groups = groupsOf(data.bodies);
    for (const body of this.bodies) {
      const [first, ...differences] = body.poses;
      const [x, y, heading, storey] = differences.map((each) => { let sum = 0; return each.map((step) => (sum += step)); });
      Object.assign(body, { first, x, y, heading, storey, events: [], style: this.groups.find((each) => each.label === body.group) });
    }
    this.events = data.events.map(([time, body, kind, text, decision, places], number) => {
      const event = { number, time, body: this.bodies[body] ?? null, kind: data.kinds[kind], text, decision, places: pairsOf(places) };
      event.body?.events.push(event);
      return event;
    });
    this.shots = this.events.filter((each) => each.places.length === 2);
  }

  sampleAt(time) {
    return Math.max(indexAt(this.times, time, (each) => each), 0);
  }

  // Where a body is, between two samples; or null while it is not in the world.
  poseOf(body, time, sample = this.sampleAt(time)) {
    const row = sample - body.first;
    if (!(body.storey[row] >= 0)) return null;
    const next = body.storey[row + 1] >= 0 ? row + 1 : row;
    const share = next > row ? Math.max(time - this.times[sample], 0) / (this.times[sample + 1] - this.times[sample] || 1) : 0;
    const [x, y] = [body.x, body.y].map((values) => (values[row] + share * (values[next] - values[row])) / 100);
    const turn = ((body.heading[next] - body.heading[row] + 540) % 360) - 180;
    return { at: [x, y], heading: body.heading[row] + share * turn, storey: body.storey[row] };
  }

  targetOf(body, time) {
    return this.bodies[changeAt(body.targets, time)[1]] ?? null;
  }

  // What an agent makes of each threat that it is aware of.
  beliefsOf({ beliefs }, time) {
    const [sample, latest] = [this.sampleAt(time), new Map()];
    for (let row = 0; row < beliefs.length && beliefs[row] <= sample; row += 7) latest.set(beliefs[row + 1], row);
    return [...latest.values()].map((row) => {
      const [, threat, state, awareness, x, y, sighted] = beliefs.slice(row, row + 7);
      return { threat: this.bodies[threat], state, awareness: awareness / 10, at: [x / 100, y / 100], age: Math.max(time - sighted / 10, 0) };
    }).filter((each) => each.state !== UNKNOWN || each.awareness);
  }

  // The shapes and marks that come and go, and are there at a time.
  layersAt(time) {
    return this.layers.filter(([start, end]) => start <= time && (end === null || time < end)).map(([, , layer]) => layer);
  }

  // A point of the map in the game's own coordinates.
  placeText([x, y]) {
    return `(${fixed(x, 1)}, ${fixed(y * this.y_sign, 1)})`;
  }
}

// Each group's colour. A team that is named after a colour has it, and a crowd is drawn small and grey.
function groupsOf(bodies) {
  const counts = new Map();
  for (const { group } of bodies) counts.set(group, (counts.get(group) ?? 0) + 1);
  const named = new Map(Object.entries(TEAM_COLOURS).map(([name, colour]) => [`team ${name}`, colour]));
  const free = [...new Set([...named.values(), ...COLOURS])].filter((colour) => ![...counts.keys()].some((label) => named.get(label) === colour));
  let taken = 0;
  return [...counts].map(([label, count]) => {
    const isCrowd = count > CROWD && counts.size > 1 && !label.startsWith("team ");
    return { label, size: count > CROWD ? 0.7 : 1, colour: named.get(label) ?? (isCrowd ? "#8a7f72" : free[taken++ % free.length]) };
  });
}

// What an agent is doing in a state of its tree, and why, as the end of a sentence.
function doingText({ doing, began, why }) {
  return [element("b", doing.join(" > ")), ` from ${inSeconds(began)}${why ? `, because ${why}` : ""}.`];
}
