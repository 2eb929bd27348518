// The document, with its predicates and fillers marked. Of a long one, a stretch is drawn at a time.

const STRETCH = 8000;
let stretch = { document: -1, from: 0, to: 0 };

function drawText(follow = true) {
  const role = state.role;
  const number = role?.document ?? Number(filters.document.value);
  const length = data.documents[number].characters.length;
  const at = role?.span[0] ?? 0;
  if (number !== stretch.document || (follow && (at < stretch.from || at >= stretch.to))) {
    stretch = { document: number, from: Math.max(at - STRETCH, 0), to: Math.min(at + STRETCH, length) };
  }
  const { from, to } = stretch;
  const marks = new Array(to - from).fill("");
  const mark = ([start, end], kind) => {
    for (let n = Math.max(start, from); n < Math.min(end, to); n++) {
      if (!marks[n - from].includes(kind)) marks[n - from] += ` ${kind}`;
    }
  };
  const predicates = new Map();
  for (const other of state.listed.filter((other) => other.document === number)) {
    predicates.set(other.span[0], [...(predicates.get(other.span[0]) ?? []), other]);
    if (other.linked) mark(other.candidates[0].span, "filler");
  }
  if (state.candidate?.span) mark(state.candidate.span, "chosen");
  for (const mention of role?.gold ?? []) if (mention) mark(mention, "gold");

  const pieces = [];
  for (let start = from, end; start < to; start = end) {
    const roles = predicates.get(start);
    end = Math.max(roles?.[0].span[1] ?? 0, start + 1);
    while (!roles && end < to && marks[end - from] === marks[start - from] && !predicates.has(end)) end++;
    const [text, kinds] = [slice(number, start, end), marks[start - from]];
    pieces.push(roles ? predicateButton(text, kinds, roles) : span(kinds, text));
  }
  const more = (label, change) => {
    const onclick = () => {
      Object.assign(stretch, change);
      drawText(false);
    };
    return element("button", { class: "more", "data-key": label, onclick }, `Show ${label} text`);
  };
  byId("text-title").textContent = data.documents[number].name;
  redraw(
    byId("text"),
    from > 0 && more("earlier", { from: Math.max(from - STRETCH, 0) }),
    pieces,
    to < length && more("later", { to: Math.min(to + STRETCH, length) }),
  );
  setTabStop(byId("text"));
  if (follow) reveal(byId("text"), byId("text").querySelector('[aria-pressed="true"]'));
}

// Each click takes the predicate's next role.
function predicateButton(text, kinds, roles) {
  const attributes = {
    class: `predicate${kinds}${roles.some((role) => role.linked) ? " linked" : ""}`,
    title: roles.map((role) => `${role.role} ${role.name}`).join(", "),
    "aria-pressed": roles.includes(state.role),
    "data-key": roles[0].number,
    onclick: () => select(roles[(roles.indexOf(state.role) + 1) % roles.length]),
  };
  return element("button", attributes, text);
}
