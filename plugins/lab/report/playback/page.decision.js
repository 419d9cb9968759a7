// One of the recording's decisions, in the inspector's panel, over the level as it was then.

class DecisionView {
  // The `decisions` are in compressed bundles of `bundle` each.
  constructor(parts, recording, { decisions, bundle }, onClose) {
    Object.assign(this, { parts, recording, decisions, bundle, onClose, panel: null });
  }

  get isOpen() {
    return !this.parts.decision.hidden;
  }

  async open(event) {
    const { parts, recording } = this;
    const { panel: data, overlay, error } = (await unpack(this.decisions[Math.floor(event.decision / this.bundle)]))[event.decision % this.bundle];
    const [, state] = changeAt(event.body?.trees ?? [], event.time);
    const doing = state?.running.length ? [", doing ", ...doingText(state)] : [];
    parts.context.replaceChildren(element("b", `${event.body?.name ?? "The game"} at ${inSeconds(event.time)}`), ...doing);
    this.opener = document.activeElement;
    this.setOpen(true);
    parts.close.focus();
    if (error) return parts.host.replaceChildren(styled("red", "p", `This decision could not be made again: ${error}`));
    const panel = this.panel = new DecisionPanel(parts.host, data, (row) => overlay?.candidates[row].note);
    if (!overlay) return;
    const [heat, ...above] = DecisionOverlay.LAYERS;
    const map = new MapView(panel.mapSlot(), ["ground", heat, "obstacles", "passing", ...above]);
    const [passing, layers] = [new PassingLayers(map), [{ shapes: [], marks: recording.level.marks }, ...recording.layersAt(event.time)]];
    map.drawLevel(recording.level);
    passing.show(layers);
    passing.setLegend(layers);
    map.fit(new DecisionOverlay(map, overlay, panel).extent);
  }

  // Escape lets go of a selected candidate first.
  escape() {
    if (this.panel && this.panel.picked !== null) this.panel.select(null);
    else this.close();
  }

  close() {
    this.panel = null;
    this.parts.host.replaceChildren();
    this.setOpen(false);
    this.onClose();
    this.opener?.focus();
  }

  setOpen(isOpen) {
    this.parts.decision.hidden = !isOpen;
    this.parts.scene.hidden = this.parts.transport.hidden = isOpen;
  }
}
