// The selected candidate: its rank or its veto, and its scorers, with those that decide first.

function showDetail(parts, data, scores, selected, extraNote) {
  const candidate = data.candidates[selected];
  parts["detail-section"].hidden = !candidate;
  if (!candidate) return;
  const [veto, rank] = [scores.vetoOf(selected), scores.order.indexOf(selected)];
  const verdict = veto ? `Vetoed: ${veto.reason}.` : `Rank ${rank + 1}.`;
  parts.selected.replaceChildren(element("b", candidate.text), " ", sentences(verdict, candidate.note, extraNote));
  parts.meaning.textContent = data.scorers[veto?.scorer] && !candidate.readings?.[veto.scorer] ? `That scorer: ${data.scorers[veto.scorer].summary}` : "";

  // The best is compared with the first that does not tie with it, and any other with the best.
  const isBehind = (row) => scores.totals[row] < scores.totals[selected];
  const rival = veto || scores.isProduct ? undefined : rank ? scores.ranked[0] : scores.ranked.find(isBehind);
  const [shares, theirs] = [selected, rival].map((row) => data.candidates[row] && scores.sharesOf(data.candidates[row]));
  const lead = (row) => (shares[row] ?? 0) - (theirs?.[row] ?? 0);
  const influence = (row) => {
    if (row === veto?.scorer) return Number.MAX_VALUE;
    if (!scores.isProduct) return Math.abs(lead(row));
    return shares[row] === null ? -Number.MAX_VALUE : -shares[row];
  };
  const leadCell = (value) => (theirs ? [[`${value >= 5e-4 ? "+" : ""}${fixed(value, 3)}`]] : []);
  const opened = new Set([...parts.detail.querySelectorAll("details[open]")].map((each) => each.dataset.scorer));
  const rows = [...data.scorers.keys()].sort((a, b) => influence(b) - influence(a) || Math.abs(shares[b]) - Math.abs(shares[a])).map((row) => {
    const { id, summary } = data.scorers[row];
    const name = element("details", element("summary", swatch(colourOf(row)), id), styled("faint", "p", summary || "It has no description."));
    Object.assign(name, { open: opened.has(id) }).dataset.scorer = id;
    const reading = styled("faint", "p", candidate.readings?.[row] ?? "");
    const numbers = [candidate.raw[row], shares[row]].map((value) => [value === null ? "-" : fixed(value, 3)]);
    return [element("div", name, reading), ...numbers, ...leadCell(lead(row))];
  });
  if (candidate.rest) {
    const label = element("span", swatch(BONUS_COLOUR), candidate.bonus ?? "added by the search");
    const amount = Math.abs(candidate.rest) < 5e-4 ? candidate.rest.toPrecision(1) : fixed(candidate.rest, 3);
    rows.unshift([label, [""], [`${candidate.rest > 0 ? "+" : ""}${amount}`], ...leadCell(candidate.rest - data.candidates[rival]?.rest)]);
  }
  const versus = theirs ? [[`vs rank ${scores.order.indexOf(rival) + 1}`]] : [];
  fillTable(parts.detail, ["scorer", ["raw"], [scores.isProduct ? "factor" : "share"], ...versus], rows);
}
