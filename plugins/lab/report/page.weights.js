// The sliders. `values` holds the weights in use: the scorers', and then the actions'.

const HEAVIEST = 1e9;

class Weights {
  // `order` has the scorers' indices, in the order of their sliders.
  constructor(parts, data, order, onChange) {
    Object.assign(this, { parts, onChange, problems: new Map(), inputs: [] });
    this.entries = [...data.scorers, ...data.actions];
    this.values = this.entries.map((each) => each.weight);
    for (const row of [...order, ...[...this.entries.keys()].slice(order.length)]) {
      const isScorer = row < data.scorers.length;
      this.inputs[row] = this.addSlider(this.entries[row], row, isScorer, isScorer && data.combine !== "product");
    }
    parts["weights-section"].hidden = !this.entries.length;
    parts.reset.addEventListener("click", () => this.setAll(this.entries.map((each) => each.weight)));
  }

  addSlider(entry, row, isScorer, isSigned) {
    const reach = Math.max(5, 10 ** Math.ceil(Math.log10(Math.abs(entry.weight) * 1.5 || 1)));
    const range = Object.assign(element("input"), { type: "range", min: isSigned ? -reach : 0, max: reach, step: "any" });
    const box = Object.assign(element("input"), { type: "number", step: "any" });
    const label = Object.assign(element("label", isScorer ? swatch(colourOf(row)) : "", entry.id), { title: entry.summary });
    for (const input of [range, box]) {
      Object.assign(input, { value: entry.weight, autocomplete: "off" });
      input.setAttribute("aria-label", `weight of ${entry.id}`);
      input.setAttribute("aria-description", entry.summary);
      input.addEventListener("input", () => {
        const value = input === range ? Number(input.valueAsNumber.toPrecision(3)) : input.valueAsNumber;
        const problem = problemWith(value, isSigned, isScorer);
        if (problem) this.problems.set(row, `${problem}, so ${entry.id} still weighs ${this.values[row]}.`);
        else this.set(row, value, input);
        this.changed();
      });
    }
    this.parts.weights.append(element("div", label, range, box));
    return [range, box];
  }

  set(row, value, source = null) {
    const [range] = this.inputs[row];
    Object.assign(range, { min: Math.min(range.min, value), max: Math.max(range.max, value) });
    for (const input of this.inputs[row]) if (input !== source) input.value = value;
    this.values[row] = value;
    this.problems.delete(row);
  }

  setAll(values) {
    values.forEach((value, row) => this.set(row, value));
    this.changed();
  }

  changed() {
    this.inputs.forEach(([, box], row) => box.setAttribute("aria-invalid", this.problems.has(row)));
    this.parts.problem.textContent = [...this.problems.values()].join(" ");
    this.onChange();
  }
}

function problemWith(value, isSigned, isScorer) {
  if (Number.isNaN(value)) return "That is not a number";
  if (Math.abs(value) > HEAVIEST) return "A weight here can be at most a billion in size";
  if (value < 0 && !isSigned) return `${isScorer ? "A weight in a product" : "An action's weight"} cannot be negative`;
  return null;
}
