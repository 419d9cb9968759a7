// The position as rows of pieces, and the pieces' notes.

// Up to this many notes are always shown. Of more, those of the outlined pieces are.
const FEW_NOTES = 3;

function showPosition(parts, position, selected) {
  const tile = ({ text, colour, candidates, note, mark }) => {
    const piece = styled(`piece ${colour ?? ""}${candidates.includes(selected) ? " used" : ""}`, "span", text);
    piece.title = note ?? "";
    return styled("tile", "span", piece, mark ? element("mark", mark) : "");
  };
  fillTable(parts.position, [], position.map(([title, pieces]) => [title, element("div", ...pieces.map(tile))]));
  parts["position-section"].hidden = !position.length;

  const noted = position.flatMap(([, pieces]) => pieces).filter((each) => each.note);
  const notesOf = (pieces) => [...new Set(pieces.map((each) => each.note))];
  const all = notesOf(noted);
  const shown = all.length <= FEW_NOTES ? all : notesOf(noted.filter((each) => each.candidates.includes(selected)));
  const rest = all.filter((note) => !shown.includes(note));
  parts.notes.replaceChildren(...shown.map((note) => element("p", note)));
  parts["other-notes"].replaceChildren(...rest.map((note) => element("p", note)));
  parts["other-notes"].parentElement.hidden = !rest.length;
}
