// The list of events, with its filter by kind. Only the rows in view are in the page.

const ROW_HEIGHT = 22;

class EventList {
  constructor(parts, recording, { onPick, onOpen }) {
    Object.assign(this, { parts, recording, hidden: new Set(), listed: [], body: null, picked: null, time: 0 });
    parts.events.addEventListener("scroll", () => this.paint());
    new ResizeObserver(() => this.paint()).observe(parts.events);
    parts.rows.addEventListener("click", ({ target }) => {
      const event = this.listed[target.closest(".event")?.dataset.row];
      if (event) (event.decision === null ? onPick : onOpen)(event);
    });
    parts.events.addEventListener("keydown", (press) => {
      const row = this.row;
      const next = { ArrowUp: row - 1, ArrowDown: row + 1, PageUp: row - 10, PageDown: row + 10, Home: 0, End: Infinity }[press.key];
      const event = this.listed[Math.min(Math.max(next ?? row, 0), this.listed.length - 1)];
      if (!event || (next === undefined && press.key !== "Enter")) return;
      press.preventDefault();
      (next === undefined && event.decision !== null ? onOpen : onPick)(event);
    });
  }

  // The picked event's row, or else that of the latest so far.
  get row() {
    const row = this.picked ? indexAt(this.listed, this.picked.number, (each) => each.number) : -1;
    return row >= 0 ? row : indexAt(this.listed, this.time);
  }

  // Lists one body's events, or with null everyone's.
  setBody(body) {
    this.body = body;
    const counts = new Map(this.recording.kinds.toSorted().map((kind) => [kind, 0]));
    for (const { kind } of this.all) counts.set(kind, counts.get(kind) + 1);
    this.parts.kinds.replaceChildren(element("b", "Events "), ...[...counts].filter(([, count]) => count).map(([kind, count]) => {
      const box = Object.assign(element("input"), { type: "checkbox", checked: !this.hidden.has(kind) });
      box.addEventListener("change", () => {
        this.hidden[box.checked ? "delete" : "add"](kind);
        this.filter();
      });
      return styled(PROBLEMS.includes(kind) ? "red" : "", "label", box, `${kind} ${counted(count)}`);
    }), this.all.length ? "" : "There are none.");
    this.filter();
  }

  get all() {
    return (this.body ?? this.recording).events;
  }

  filter() {
    this.listed = this.all.filter((each) => !this.hidden.has(each.kind));
    this.parts.rows.style.height = `${this.listed.length * ROW_HEIGHT}px`;
    this.show(this.time, this.picked);
  }

  show(time, picked) {
    Object.assign(this, { time, picked });
    const [list, top] = [this.parts.events, this.row * ROW_HEIGHT];
    const whose = picked?.body ? `, ${picked.body.name}` : "";
    this.parts.event.replaceChildren(...(picked ? [element("b", `${inSeconds(picked.time)}${whose}: `), picked.text] : []));
    const isInView = top >= list.scrollTop && top + ROW_HEIGHT <= list.scrollTop + list.clientHeight;
    if (!picked || !isInView) list.scrollTop = top - 0.6 * list.clientHeight;
    this.paint();
  }

  paint() {
    const [list, now] = [this.parts.events, this.row];
    const first = Math.floor(list.scrollTop / ROW_HEIGHT);
    const rows = this.listed.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 1).map((event, offset) => {
      const row = first + offset;
      const cells = [["number", fixed(event.time, 1)], ["who", this.body ? "" : event.body?.name ?? "the world"], ["kind", event.kind], ["text", event.text], ["link", event.decision === null ? "" : "scores"]];
      const marks = sentences("event", row === now && "now", row > now && "later", PROBLEMS.includes(event.kind) && "problem");
      const line = styled(marks, "div", ...cells.map(([name, text]) => styled(name, "span", text)));
      Object.assign(line, { title: `${event.kind}: ${event.text}`, role: "option", ariaSelected: event === this.picked }).dataset.row = row;
      line.style.top = `${row * ROW_HEIGHT}px`;
      return line;
    });
    this.parts.rows.replaceChildren(...rows);
  }
}
