// The page: it owns the time, the chosen body and the picked event, and has its parts show them.

class Player {
  constructor(recording, { decisions, bundle }) {
    const parts = partsOf(document.getElementById("player"));
    Object.assign(this, { recording, parts, time: recording.start, body: null, picked: null, frame: null });
    const onOpen = (event) => { this.pick(event); this.decision.open(event); };
    this.stage = new Stage(parts.stage, recording, (body) => this.choose(body));
    this.card = new AgentCard(parts, recording, (event) => { this.pause(); this.decision.open(event); });
    this.list = new EventList(parts, recording, { onPick: (event) => this.pick(event), onOpen });
    this.decision = new DecisionView(parts, recording, { decisions, bundle }, () => this.show());
    Object.assign(parts.time, { min: recording.start, max: recording.end });
    parts.agent.append(new Option("everyone", ""), ...recording.groups.map(({ label }) => {
      const options = recording.bodies.flatMap((body, row) => (body.group === label ? [new Option(body.name, row)] : []));
      return Object.assign(element("optgroup", ...options), { label });
    }));
    this.listen();
    this.choose(null);
  }

  listen() {
    const { parts } = this;
    const buttons = {
      play: () => (this.frame === null ? this.play() : this.pause()),
      back: () => this.step(-1),
      forward: () => this.step(1),
      previous: () => this.jump(-1),
      next: () => this.jump(1),
      close: () => this.decision.close(),
    };
    for (const [name, act] of Object.entries(buttons)) parts[name].addEventListener("click", act);
    parts.time.addEventListener("input", () => this.seek(parts.time.valueAsNumber));
    parts.agent.addEventListener("change", () => this.choose(this.recording.bodies[parts.agent.value] ?? null));
    addEventListener("keydown", (press) => {
      const { key, target } = press;
      if (press.ctrlKey || press.metaKey || press.altKey) return;
      if (this.decision.isOpen) return key === "Escape" && this.decision.escape();
      const keys = { ",": buttons.back, ".": buttons.forward, Escape: () => this.choose(null) };
      if (!target.matches("select")) Object.assign(keys, { n: buttons.next, N: buttons.next, p: buttons.previous, P: buttons.previous });
      if (!target.matches("button, select, [type=checkbox]")) keys[" "] = buttons.play;
      if (target === parts.time || target === document.body) Object.assign(keys, { ArrowLeft: buttons.back, ArrowRight: buttons.forward });
      if (!Object.hasOwn(keys, key)) return;
      press.preventDefault();
      keys[key]();
    }, { capture: true });
  }

  // With null, no body is chosen, and the events are everyone's.
  choose(body) {
    const { parts, recording } = this;
    Object.assign(this, { body, picked: null });
    parts.agent.value = body ? recording.bodies.indexOf(body) : "";
    this.list.setBody(body);
    this.problems = this.list.all.filter((each) => PROBLEMS.includes(each.kind));
    const count = this.problems.length;
    parts.problems.textContent = count === 1 ? "1 stall or failure" : `${count ? counted(count) : "No"} stalls or failures`;
    parts.previous.disabled = parts.next.disabled = !count;
    const pen = parts.ticks.getContext("2d");
    pen.reset();
    const turns = body?.events.filter((each) => each.kind === "behaviour" || each.kind === "decision") ?? [];
    for (const [colour, events] of [["#1565d8", turns], ["#b3261e", this.problems]]) {
      pen.fillStyle = colour;
      for (const { time } of events) pen.fillRect((parts.ticks.width - 3) * (time - recording.start) / (recording.end - recording.start || 1), 0, 3, 8);
    }
    if (body) this.stage.reveal(body, this.time);
    this.show();
  }

  pick(event) {
    this.pause();
    Object.assign(this, { picked: event, time: event.time });
    if (event.body) this.stage.reveal(event.body, event.time);
    this.show();
  }

  seek(time) {
    Object.assign(this, { picked: null, time: Math.min(Math.max(time, this.recording.start), this.recording.end) });
    this.show();
  }

  step(direction) {
    const { times } = this.recording;
    const sample = this.recording.sampleAt(this.time);
    this.pause();
    this.seek(times[sample + (direction < 0 && times[sample] < this.time ? 0 : direction)] ?? this.time);
  }

  // Goes to the next or the previous stall or failure, and round from the last to the first.
  jump(direction) {
    const { problems, picked, time } = this;
    const offset = (event) => direction * (picked ? event.number - picked.number : event.time - time || 1);
    const event = direction > 0 ? problems.find((each) => offset(each) > 0) ?? problems[0] : problems.findLast((each) => offset(each) > 0) ?? problems.at(-1);
    if (event) this.pick(event);
  }

  play() {
    if (this.time >= this.recording.end) this.time = this.recording.start;
    let last = null;
    const advance = (now) => {
      this.frame = requestAnimationFrame(advance);
      this.seek(this.time + Math.min(now - (last ?? now), 250) / 1000 * Number(this.parts.speed.value));
      last = now;
      if (this.time >= this.recording.end) this.pause();
    };
    this.frame = requestAnimationFrame(advance);
    this.parts.play.textContent = "Pause";
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    this.parts.play.textContent = "Play";
  }

  show() {
    const { parts, time, picked } = this;
    // Among everyone's events, the picked one's agent is shown without being chosen.
    const body = this.body ?? picked?.body ?? null;
    parts.time.value = time;
    parts.time.ariaValueText = inSeconds(time);
    parts.clock.textContent = `${fixed(time, 1)} of ${inSeconds(this.recording.end)}`;
    this.card.show(time, body, body !== this.body);
    this.list.show(time, picked);
    this.stage.show(time, body, picked);
  }
}

(async function start(data) {
  const recording = new Recording(await unpack(data.recording));
  document.title = `${recording.title ?? "Recording"} - outwit`;
  new Player(recording, data);
  document.getElementById("player").dataset.ready = "";
})(pageData());
