// One decision, in any element. It replaces what the element held, and listens to nothing outside it.

const PAGE = 100;
const LEADERS = 5;
const BONUS_COLOUR = "#1d2733";

// It sends "change" whenever its `scores`, `best` or `selected` may have changed.
class DecisionPanel extends EventTarget {
  // `noteOf` may give a further sentence about the candidate at a row.
  constructor(host, data, noteOf = () => "") {
    super();
    host.replaceChildren(document.getElementById("decision-panel").content.cloneNode(true));
    Object.assign(this, { data, noteOf, parts: partsOf(host), shown: PAGE, picked: null });
    this.columns = new Scores(data, data.scorers.map((each) => each.weight)).deciding();
    this.weights = new Weights(this.parts, data, this.columns, () => this.show());
    this.showConstants();
    this.parts.more.addEventListener("click", () => { this.shown += 4 * PAGE; this.show(); });
    this.parts.clear.addEventListener("click", () => this.select(null));
    this.parts.panel.addEventListener("keydown", (event) => { if (event.key === "Escape") this.select(null); });
    this.show();
  }

  // Reveals and returns an element for a map. That pushes the candidates down, so the best are listed beside it.
  mapSlot() {
    for (const name of ["map-section", "leaders-section"]) this.parts[name].hidden = false;
    return this.parts["map-section"];
  }

  // With null, the selection follows the best candidate again.
  select(row) {
    this.picked = row;
    this.show();
    this.parts["detail-section"].scrollTop = 0;
  }

  show() {
    const { data, parts } = this;
    this.scores = new Scores(data, this.weights.values);
    const isChanged = data.scorers.some((each, row) => each.weight !== this.weights.values[row]);
    this.best = (isChanged ? null : data.chosen) ?? this.scores.winner;
    this.selected = this.picked ?? this.best ?? this.scores.order[0];
    parts["detail-title"].textContent = this.picked === null && this.best !== null ? "Winner" : "Selected";
    parts.clear.setAttribute("aria-disabled", this.picked === null);
    this.showOutcome(isChanged);
    this.showLeaders();
    this.showCandidates();
    showDetail(parts, data, this.scores, this.selected, this.selected === undefined ? "" : this.noteOf(this.selected));
    showPosition(parts, data.position, this.selected);
    this.showActions();
    this.showPipeline();
    this.dispatchEvent(new Event("change"));
  }

  showConstants() {
    const { data, parts } = this;
    const texts = { name: data.pipeline, description: data.description, key: data.key, command: data.command,
      unsaved: data.unsaved && `It cannot be saved: ${data.unsaved}` };
    for (const [name, text] of Object.entries(texts)) parts[name].textContent = text ?? "";
    parts.rerun.hidden = !data.command;
    parts.save.hidden = parts.toml.hidden = Boolean(data.unsaved);
    this.fill("idle", [], data.idle);
    this.fill("vetoes", ["by", ["candidates"]], data.vetoes.map(([by, count]) => [by, [counted(count)]]));
    this.fill("timings", ["component", ["ms"]], data.timings.map(([name, ms]) => [name, [fixed(ms, 3)]]));
    const longest = data.candidates.reduce((most, each) => Math.max(most, each.text.length), 0);
    parts.candidates.style.setProperty("--candidate", `${Math.min(longest + 1, 42)}ch`);
    parts["candidates-section"].hidden = !data.candidates.length;
    parts.candidates.classList.toggle("no-providers", data.candidates.every((each) => !each.provider));
    parts.candidates.classList.toggle("no-shares", !data.scorers.length && data.candidates.every((each) => each.rest === 0));
    parts.panel.classList.toggle("no-side", !data.candidates.length && !this.weights.entries.length);
  }

  fill(name, headings, rows) {
    this.parts[`${name}-section`].hidden = !rows.length;
    return fillTable(this.parts[name], headings, rows);
  }

  fillCandidates(name, headings, rows, cellsOf) {
    const lines = fillSelectable(this.parts[name], headings, rows, cellsOf, this.selected, (row) => this.select(row));
    lines.forEach((line, rank) => line.classList.toggle("vetoed", this.scores.totals[rows[rank]] === null));
  }

  showOutcome(isChanged) {
    const { data, scores, weights } = this;
    const [best, chosen] = [this.best, data.chosen].map((row) => data.candidates[row]?.text);
    const rank = scores.order.indexOf(this.best) + 1;
    const isReweighed = weights.entries.some((each, row) => each.weight !== weights.values[row]);
    const isRanked = isChanged && data.candidates.length > 0 && (chosen !== undefined || best !== undefined);
    const move = data.move && data.move !== data.choice ? `: ${data.move}` : "";
    const own = data.headline ?? sentences(
      data.reason && `Nothing was chosen: ${data.reason}.`,
      data.choice && `It chose ${data.choice}${rank > 1 ? `, which ranks ${rank}` : ""}.`,
      // An action that only hands over the candidate says nothing new.
      data.action && (data.move !== data.choice || !data.move) && `Its action is ${data.action}${move}.`,
    );
    const reranked = best === undefined ? "every candidate is ruled out" : rank > 1 ? `it draws ${best}, which ranks ${rank}` : `${best} ranks first`;
    this.parts.outcome.textContent = sentences(
      isRanked ? `With these weights, ${reranked}.` : sentences(isReweighed && "With the pipeline's own weights:", own),
      data.fallback && `What follows is of the fallback “${data.fallback}”.`,
    );
    const count = counted(scores.contenders.length);
    const drawn = data.margin
      ? `A run's seed draws the winner from the ${count} that are within the selection's margin, ${data.margin}, of the best.`
      : `The best ${count} tie, and ${data.is_search ? "the search" : "the run's seed"} picks among them.`;
    const liftsVeto = scores.isProduct && data.scorers.some((each, row) => each.weight && !scores.weights[row]);
    this.parts.why.textContent = isRanked ? "" : data.why ?? "";
    this.parts.caveats.textContent = sentences(
      isRanked && chosen !== undefined && this.best !== data.chosen && `With the pipeline's own weights it chose ${chosen}.`,
      scores.contenders.length > 1 && drawn,
      isChanged && data.is_search && "These are the lines that the search found with its own weights. With yours it looks at others, and a run may choose differently: save the pipeline and run it to see.",
      isChanged && data.is_cut && `Only the best ${counted(data.most_ranked)} under its own weights are sure to be here, so a run may choose another.`,
      liftsVeto && data.fallback && "A weight of 0 may let a candidate back in before this fallback is needed, so a run may choose another.",
    );
  }

  showLeaders() {
    const { data: { candidates }, scores } = this;
    const text = (row) => Object.assign(element("div", candidates[row].text), { title: candidates[row].text });
    this.fillCandidates("leaders", [], scores.ranked.slice(0, LEADERS), (row, rank) => [[rank + 1], text(row), [fixed(scores.totals[row], 3)]]);
  }

  showCandidates() {
    const { data, scores } = this;
    const rows = scores.order.slice(0, this.shown);
    const bars = scores.bars(scores.ranked.slice(0, this.shown));
    const weighted = this.columns.filter((row) => scores.weights[row]);
    const headings = weighted.map((row) => [swatch(colourOf(row)), data.scorers[row].id]);
    this.fillCandidates("candidates", [["#"], "candidate", "provider", ["total"], "shares", ...headings], rows, (row, rank) => {
      const candidate = data.candidates[row];
      const [veto, shares] = [scores.vetoOf(row), scores.sharesOf(candidate)];
      const verdict = veto ? [[""], veto.reason] : [[fixed(scores.totals[row], 3)], this.bar(bars, rank, candidate)];
      return [[veto ? "" : rank + 1], candidate.text, candidate.provider ?? "", ...verdict,
        ...weighted.map((column) => [shares[column] === null ? "-" : fixed(shares[column], 2)])];
    });
    this.parts.more.hidden = rows.length === scores.order.length;
    const bonuses = new Set(rows.map((row) => data.candidates[row]).filter((each) => each.rest).map((each) => each.bonus ?? "added by the search"));
    this.parts.count.textContent = sentences(
      `${counted(data.count)} in all.`,
      scores.order.length < data.count && `The page holds ${counted(scores.order.length)} of them.`,
      !data.scorers.length && "The pipeline has no scorers.",
      data.scorers.length && (scores.isProduct ? "A total is the weighted geometric mean of the scores, so a score of 0 rules out. A dash is a scorer that takes no part." : "A share is weight × curve(raw score)."),
      bonuses.size && `Black is ${[...bonuses].slice(0, 3).join("; or ")}.`,
      bars.parts.flat().some((part) => part < 0) && "A hatched part of a bar is below 0.",
      bars.leavesOut && "Bars leave out a share that all have alike.",
      bars.lengths.some((each) => each > bars.full) && "» marks a bar that is too long to draw to scale.",
    );
  }

  bar({ parts, lengths, full }, rank, candidate) {
    const pieces = [...this.columns, this.columns.length].filter((row) => parts[rank][row]).map((row) => {
      const [share, scorer] = [parts[rank][row], this.data.scorers[row]];
      const piece = Object.assign(styled(share < 0 ? "negative" : "", "i"), { title: scorer?.id ?? candidate.bonus ?? "" });
      Object.assign(piece.style, { width: `${100 * Math.abs(share) / Math.max(full, lengths[rank])}%`, backgroundColor: scorer ? colourOf(row) : BONUS_COLOUR });
      return piece;
    });
    return styled(lengths[rank] > full ? "bar shrunk" : "bar", "div", ...pieces);
  }

  showActions() {
    const { data } = this;
    const own = this.weights.values.slice(data.scorers.length);
    const odds = data.actions.map((action, row) => (action.available ? own[row] : 0));
    this.parts["no-odds"].hidden = own.some(Boolean);
    const lines = this.fill("actions", ["action", "what it does", ["chance"]], data.actions.map((action, row) => [
      element("span", action.id, action.id === data.action ? element("mark", "drawn") : ""),
      action.summary,
      [action.available ? `${fixed(100 * odds[row] / (sumOf(odds) || 1), 1)}%` : "not available"],
    ]));
    lines.forEach((line, row) => line.classList.toggle("vetoed", !data.actions[row].available));
  }

  showPipeline() {
    const asToml = (weight) => (/[.e]/.test(String(weight)) ? String(weight) : `${weight}.0`);
    const text = this.data.toml.map((piece) => (typeof piece === "number" ? asToml(this.weights.values[piece]) : piece)).join("");
    this.parts.toml.value = text;
    this.parts.save.href = `data:application/toml,${encodeURIComponent(text.toWellFormed?.() ?? text)}`;
  }
}
