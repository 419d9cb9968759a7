// Totals and ranks under any weights, by the rules of the core. Nothing here touches the page.

// A bar shorter than this part of the longest cannot be read.
const READABLE = 1 / 20;
// The scorers that decide are those that differ among this many of the best.
const RIVALS = 5;

class Scores {
  constructor(data, weights) {
    this.data = data;
    this.isProduct = data.combine === "product";
    this.weights = weights.slice(0, data.scorers.length);
    this.totals = data.candidates.map((each) => this.totalOf(each));
    const key = (row) => this.totals[row] ?? -Number.MAX_VALUE;
    const byPriority = (a, b) => data.candidates[a].priority - data.candidates[b].priority;
    this.order = [...this.totals.keys()].sort((a, b) => (key(a) === key(b) ? byPriority(a, b) : key(b) - key(a)));
    this.ranked = this.order.filter((row) => this.totals[row] !== null);
    // Those among which the winner is drawn. The run's seed has given each candidate a priority.
    this.contenders = this.ranked.filter((row) => this.totals[row] >= this.totals[this.ranked[0]] - data.margin);
    this.winner = (data.is_search ? this.contenders : [...this.contenders].sort(byPriority))[0] ?? null;
  }

  // In a product, the shares are the factors of a weighted geometric mean.
  sharesOf(rated) {
    const sum = sumOf(this.weights.filter((_, row) => rated.shaped[row] !== null)) || 1;
    const share = (value, weight) => (this.isProduct ? Math.max(value, 0) ** (weight / sum) : value * weight);
    return rated.shaped.map((value, row) => (value === null ? null : share(value, this.weights[row])));
  }

  // null for one that is vetoed, as a factor of 0 also does. It takes the core's steps in the
  // core's order, so that rounding makes the same ties.
  totalOf(rated) {
    if (rated.rest === null) return null;
    const total = this.isProduct ? this.productOf(rated) : sumOf(this.sharesOf(rated));
    if (total === null) return null;
    return this.data.is_search ? Number((total + rated.rest).toFixed(8)) : total + rated.rest;
  }

  productOf({ shaped }) {
    const greatest = Math.max(...this.weights);
    const rows = [...shaped.keys()].filter((row) => shaped[row] !== null && this.weights[row]);
    if (rows.some((row) => shaped[row] <= 0)) return null;
    const exponents = rows.map((row) => this.weights[row] / greatest);
    return rows.reduce((product, row, k) => product * shaped[row] ** exponents[k], 1) ** (1 / (sumOf(exponents) || 1));
  }

  // Why a candidate is out: the reason, and the index of the scorer, or -1. null if it is not out.
  vetoOf(row) {
    if (this.totals[row] !== null) return null;
    const [{ scorers }, candidate] = [this.data, this.data.candidates[row]];
    const scorer = candidate.veto ? scorers.findIndex((each) => each.id === candidate.veto.by) : this.sharesOf(candidate).indexOf(0);
    const reason = candidate.veto?.reason ?? `${scorers[scorer].id} makes the product 0`;
    return { scorer, reason: [reason, candidate.readings?.[scorer]].filter(Boolean).join(": ") };
  }

  // For each scorer, how far its share varies among these candidates.
  spreads(rows) {
    const shares = rows.map((row) => this.sharesOf(this.data.candidates[row]));
    return this.weights.map((_, scorer) => {
      const own = shares.map((each) => each[scorer] ?? Number(this.isProduct));
      return own.length ? Math.max(...own) - Math.min(...own) : 0;
    });
  }

  // The scorers' indices, with those first that most set the best candidates apart.
  deciding() {
    const [few, all] = [this.ranked.slice(0, RIVALS), this.ranked].map((rows) => this.spreads(rows));
    return [...this.weights.keys()].sort((a, b) => few[b] - few[a] || all[b] - all[a]);
  }

  // The bars of these ranked candidates: each one's parts, with the domain's bonus last, and the
  // length that fills the column. A share that all have alike is left out.
  bars(rows) {
    const spreads = this.spreads(rows);
    const isAlike = spreads.map((spread) => !this.isProduct && spread < 1e-9 && spreads.some((each) => each >= 1e-9));
    const parts = rows.map((row) => {
      const candidate = this.data.candidates[row];
      const shares = this.sharesOf(candidate).map((share, scorer) => (isAlike[scorer] ? 0 : share ?? 0));
      // Factors have no length of their own, so they split the total.
      const scale = this.isProduct ? (this.totals[row] - candidate.rest) / (sumOf(shares) || 1) : 1;
      return [...shares.map((share) => share * scale), candidate.rest];
    });
    const lengths = parts.map((each) => sumOf(each.map(Math.abs)));
    // The scale is the one at which most bars can be read, the best one's among them. A bar that
    // is too long for it is shrunk, and so counts for half.
    const merit = (scale) => sumOf(lengths.map((each) => (each > scale ? 0.5 : Number(each >= READABLE * scale))));
    const scales = lengths.filter((each) => each && (!lengths[0] || lengths[0] >= READABLE * each));
    const [[, fittest] = [0, 0]] = scales.map((each) => [merit(each), each]).sort((a, b) => b[0] - a[0] || b[1] - a[1]);
    // Only a bar that is far too long is shrunk.
    const full = Math.max(1e-12, ...lengths.filter((each) => this.isProduct || each <= 3 * fittest));
    return { parts, lengths, full, leavesOut: isAlike.some((each, scorer) => each && this.sharesOf(this.data.candidates[rows[0]])[scorer]) };
  }
}
