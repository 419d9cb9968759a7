// Building elements. Text from the data only ever becomes text nodes.

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195", "#8c8c3a", "#444e86", "#999999"];

const pageData = () => JSON.parse(document.getElementById("data").textContent);
const fixed = (value, digits) => (Math.abs(value) < 0.5 * 10 ** -digits ? 0 : value).toFixed(digits);
const counted = (count) => count.toLocaleString("en");
const colourOf = (row) => COLOURS[row % COLOURS.length];
const sentences = (...parts) => parts.filter(Boolean).join(" ");
const sumOf = (values) => values.reduce((a, b) => a + b, 0);

// The elements within `root` that have a data-part, by that name. Unlike ids, names may recur in a page.
const partsOf = (root) => Object.fromEntries([...root.querySelectorAll("[data-part]")].map((each) => [each.dataset.part, each]));

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const styled = (className, tag, ...children) => Object.assign(element(tag, ...children), { className });

function swatch(colour) {
  const made = styled("swatch", "span");
  made.style.background = colour;
  return made;
}

// A heading or a cell is text, an element, or [text] for a number. It returns the body's rows.
function fillTable(table, headings, rows) {
  const line = (tag, cells) => element("tr", ...cells.map((cell) => (Array.isArray(cell) ? styled("number", tag, ...cell) : element(tag, cell))));
  const lines = rows.map((cells) => line("td", cells));
  table.replaceChildren(element("thead", ...(headings.length && rows.length ? [line("th", headings)] : [])), element("tbody", ...lines));
  return lines;
}

// A table whose rows stand for `keys` is one stop for Tab. Within it, the arrows move and Enter selects.
function fillSelectable(table, headings, keys, cellsOf, selected, onSelect) {
  const focused = table.contains(document.activeElement) ? Number(document.activeElement.dataset.row) : null;
  const lines = fillTable(table, headings, keys.map(cellsOf));
  lines.forEach((line, index) => {
    line.classList.toggle("selected", keys[index] === selected);
    line.dataset.row = keys[index];
    line.tabIndex = index === Math.max(keys.indexOf(selected), 0) ? 0 : -1;
    line.addEventListener("click", () => onSelect(keys[index]));
    line.addEventListener("keydown", (event) => {
      const next = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: lines.length - 1 }[event.key];
      if (next !== undefined) lines[next]?.focus();
      else if (event.key === "Enter" || event.key === " ") onSelect(keys[index]);
      else return;
      event.preventDefault();
    });
  });
  lines[keys.indexOf(focused)]?.focus({ preventScroll: true });
  return lines;
}
