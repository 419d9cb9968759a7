// The inspector: one decision fills the page.

(function inspector({ decision, level, overlay }) {
  const host = document.getElementById("inspector");
  const panel = new DecisionPanel(host, decision, (row) => overlay?.candidates[row].note);
  document.title = `${decision.pipeline} - outwit`;
  if (level) {
    const [heat, ...above] = DecisionOverlay.LAYERS;
    const map = new MapView(panel.mapSlot(), ["ground", heat, "obstacles", ...above]);
    map.drawLevel(level);
    map.fit(new DecisionOverlay(map, overlay, panel).extent);
  }
  // With one panel, a part's name can be its id, so that a link can lead to it.
  for (const [name, part] of Object.entries(partsOf(host))) part.id = name;
  addEventListener("keydown", (event) => { if (event.key === "Escape" && event.target === document.body) panel.select(null); });

  // Browsers restore inputs in ways of their own, so that is turned off, and done here.
  const ids = JSON.stringify(panel.weights.entries.map((each) => each.id));
  const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (isBack && history.state?.ids === ids) panel.weights.setAll(history.state.values);
  panel.addEventListener("change", () => {
    try {
      history.replaceState({ ids, values: panel.weights.values }, "");
    } catch {
      // A notebook's frame has no history of its own, and Safari limits how often it is written.
    }
  });
})(pageData());
