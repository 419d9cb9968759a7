// The chosen agent in words: what it is doing and why, what it believes, and its tree.

const MOST_BELIEFS = 3;

class AgentCard {
  constructor(parts, recording, onOpen) {
    Object.assign(this, { parts, recording, state: undefined, decided: null });
    parts.why.addEventListener("click", () => onOpen(this.decided));
  }

  show(time, body, isUnchosen) {
    const { parts, recording } = this;
    parts.help.hidden = Boolean(body);
    parts.facts.hidden = !body;
    const pose = body && recording.poseOf(body, time);
    const where = pose ? `at ${recording.placeText(pose.at)}` : "not in the world at this time";
    parts.whereabouts.replaceChildren(isUnchosen ? element("b", `${body.name}, `) : "", body ? where : "");
    const [since, state] = body ? changeAt(body.trees, time) : [time, null];
    if (body) this.showFacts(time, body, state);
    if (state !== this.state) this.showTree(state, since);
  }

  showFacts(time, body, state) {
    const { parts, recording } = this;
    const past = body.events.slice(0, indexAt(body.events, time) + 1);
    const order = past.findLast((each) => each.kind === "order");
    if (state?.doing.length && state.running.length) parts.doing.replaceChildren("Doing ", ...doingText(state));
    else parts.doing.replaceChildren(...(order ? [`Last order, at ${inSeconds(order.time)}: `, element("b", order.text)] : []));
    this.decided = past.findLast((each) => each.decision !== null);
    parts.decided.hidden = !this.decided;
    if (this.decided) parts["last-decision"].textContent = `At ${inSeconds(this.decided.time)} it ${this.decided.text}.`;
    const target = recording.targetOf(body, time);
    parts.beliefs.textContent = sentences(target && `Its target is ${target.name}.`, body.has_senses && this.beliefsText(recording.beliefsOf(body, time)));
  }

  beliefsText(beliefs) {
    const text = ({ threat, state, awareness, at, age }) => {
      if (state === IN_SIGHT) return `Sees ${threat.name}.`;
      if (state === REMEMBERED) return `Believes that ${threat.name} was at ${this.recording.placeText(at)} ${inSeconds(age)} ago.`;
      return `Has glimpsed ${threat.name}, and is ${Math.round(100 * awareness)}% aware.`;
    };
    const ranked = beliefs.toSorted((a, b) => b.state - a.state || a.age - b.age);
    const rest = ranked.length - MOST_BELIEFS;
    return sentences(...ranked.slice(0, MOST_BELIEFS).map(text), rest > 0 && `Is aware of ${rest} more.`) || "Knows of no threat.";
  }

  showTree(state, since) {
    const { parts } = this;
    const tree = state && this.recording.trees[state.tree];
    this.state = state;
    parts["tree-title"].textContent = tree ? `${tree.name} at ${inSeconds(since)}. Blue is running; [facts] are as it read them.` : "";
    // What lies under a node whose conditions failed, or were never tested, played no part.
    let foldedAt = Infinity;
    parts.tree.replaceChildren(...(tree?.nodes ?? []).flatMap(([depth, label, conditions], row) => {
      if (depth > foldedAt) return [];
      const isOpen = state.running.includes(row) || conditions.every((_, number) => state.tests[row]?.some(([tested, holds]) => tested === number && holds));
      foldedAt = isOpen ? Infinity : depth;
      const more = !isOpen && tree.nodes[row + 1]?.[0] > depth ? " … " : " ";
      const tests = conditions.map((text, number) => {
        const test = state.tests[row]?.find(([tested]) => tested === number);
        if (!test) return styled("test untested", "span", `${number ? "and" : "when"} ${text}`);
        const [, holds, value, age] = test;
        const read = [!text.endsWith(`= ${value}`) && value, age && `${inSeconds(age)} before`].filter(Boolean).join(", ");
        return styled(`test ${age ? "" : holds ? "green" : "red"}`, "span", `${holds ? "✓" : "✗"} ${text}${read && ` [${read}]`}`);
      });
      const cooling = state.cooldowns[row] ? styled("test red", "span", `cooling down for ${inSeconds(state.cooldowns[row])}`) : "";
      const line = styled(state.running.includes(row) ? "running" : "", "div", element("b", label), more, ...tests, cooling);
      Object.assign(line.style, { paddingLeft: `${12 * depth + 16}px`, textIndent: "-12px" });
      return line;
    }));
    const leaf = [...parts.tree.querySelectorAll(".running")].at(-1);
    if (leaf) parts.tree.scrollTop = leaf.offsetTop + leaf.offsetHeight + 10 - parts.tree.clientHeight;
  }
}
