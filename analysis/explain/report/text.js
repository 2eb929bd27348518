// The document, with its predicates and fillers marked. What the selected decision is about is always in view
// together: the text between those phrases is folded until they fit, and a reader can unfold it.

const STRETCH = 4000;
const SURROUNDINGS = [STRETCH, 300, 140, 70, 30, 10];
let drawnText = { document: 0, ranges: [] };

// The predicate, its filler, the selected candidate, its rival, and the gold mention that is nearest.
function anchors() {
  const { role, candidate, against } = state;
  if (!role) return [];
  const distance = ([start]) => Math.abs(start - role.span[0]);
  const [gold] = role.gold.filter(Boolean).sort((a, b) => distance(a) - distance(b));
  return [role.span, role.linked && role.candidates[0].span, candidate.span, against?.span, gold].filter(Boolean);
}

// A range within the text, widened so that it cuts no word.
function snapped([from, to], characters) {
  const edge = (at, step) => {
    at = Math.min(Math.max(at, 0), characters.length);
    for (let n = 0; n < 20 && at > 0 && at < characters.length && !/\s/.test(characters[at]); n++) at += step;
    return at;
  };
  return [edge(from, -1), edge(to, 1)];
}

// In order, and joined where a fold would hide next to nothing.
function joined(ranges) {
  const result = [];
  for (const [from, to] of ranges.sort((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && from <= last[1] + 20) last[1] = Math.max(last[1], to);
    else result.push([from, to]);
  }
  return result;
}

function followText() {
  const number = state.role?.document ?? Math.max(choices.document.indexOf(state.filters.document), 0);
  const { characters } = data.documents[number];
  const spans = state.role ? anchors() : [[0, 0]];
  const [first, last] = [Math.min(...spans.flat()), Math.max(...spans.flat())];
  const box = byId("text");
  const fits = () => reveal(box, ...box.querySelectorAll(".anchor"));
  const whole = ([from, to]) => from <= first && last <= to;
  if (number === drawnText.document && drawnText.ranges.some(whole)) {
    drawText();
    if (fits()) return;
  }
  for (const around of SURROUNDINGS) {
    const ranges = [[first - STRETCH, first], ...spans.map(([from, to]) => [from - around, to + around]), [last, last + STRETCH]];
    drawnText = { document: number, ranges: joined(ranges.map((range) => snapped(range, characters))) };
    drawText();
    if (fits()) return;
  }
  reveal(box, box.querySelector(".chosen") ?? box.querySelector('[aria-pressed="true"]'));
}

// The piece that holds the character `resume` gets the focus.
function drawText(resume = -1) {
  const { document: number, ranges } = drawnText;
  const { name, characters } = data.documents[number];
  const roles = [...new Set([...state.listed, state.role])].filter((role) => role?.document === number);
  roles.sort((a, b) => a.number - b.number);
  const pieces = ranges.map(([from, to], n) => [
    from > 0 && fold(n ? "between" : "earlier", ranges[n - 1]?.[1] ?? 0, from),
    passage(from, to, roles, resume),
  ]);
  const end = ranges.at(-1)[1];
  byId("text-title").textContent = name || "Text";
  redraw(byId("text"), pieces, end < characters.length && fold("later", end, characters.length));
  const resumed = byId("text").querySelector(".resumed");
  setTabStop(byId("text"), resumed ?? undefined);
  if (resumed) resumed.tabIndex = 0;
  resumed?.focus();
}

function fold(side, from, to) {
  const onclick = () => {
    const opened = side === "earlier" ? [to - STRETCH, to] : [from, Math.min(from + STRETCH, to)];
    drawnText.ranges = joined([...drawnText.ranges, snapped(opened, data.documents[drawnText.document].characters)]);
    drawText(side === "earlier" ? to - 1 : from);
  };
  const text = side === "between" ? `⋯ ${slice(drawnText.document, from, to).match(/\S+/g)?.length ?? 0} words ⋯` : `Show ${side} text`;
  return element("button", { class: side === "between" ? "fold" : "more", "data-key": side, title: "Show this text", onclick }, text);
}

function passage(from, to, roles, resume) {
  const { role, candidate, against } = state;
  const marks = new Array(to - from).fill("");
  const mark = ([start, end], kind) => {
    for (let n = Math.max(start, from); n < Math.min(end, to); n++) {
      if (!marks[n - from].includes(kind)) marks[n - from] += ` ${kind}`;
    }
  };
  const [predicates, ranks] = [new Map(), new Map()];
  for (const other of roles) {
    predicates.set(other.span[0], [...(predicates.get(other.span[0]) ?? []), other]);
    if (other.linked) mark(other.candidates[0].span, "filler");
  }
  if (candidate?.span) mark(candidate.span, "chosen");
  if (against?.span) mark(against.span, "rival");
  for (const mention of role?.gold ?? []) if (mention) mark(mention, "gold");
  for (const anchor of anchors()) mark(anchor, "anchor");
  for (const { span: [, end], rank } of role?.candidates ?? []) ranks.set(end, [...(ranks.get(end) ?? []), rank]);

  const pieces = [];
  const breaks = (at) => predicates.has(at) || ranks.has(at) || at === resume || at === resume + 1;
  for (let start = from, end; start < to; start = end) {
    const here = predicates.get(start);
    end = Math.max(here?.[0].span[1] ?? 0, start + 1);
    while (!here && end < to && marks[end - from] === marks[start - from] && !breaks(end)) end++;
    const text = slice(drawnText.document, start, end);
    const kinds = marks[start - from] + (start <= resume && resume < end ? " resumed" : "");
    pieces.push(here ? predicateButton(text, kinds, here) : span(kinds, text));
    if (ranks.has(end)) pieces.at(-1).dataset.rank = ranks.get(end).join(",");
  }
  return pieces;
}

// Each click takes the predicate's next role.
function predicateButton(text, kinds, roles) {
  const attributes = {
    class: `predicate${kinds}${roles.some((role) => role.linked) ? " linked" : ""}`,
    title: roles.map((role) => `${role.name} (${role.role})`).join(", "),
    "aria-pressed": roles.includes(state.role),
    "data-key": roles[0].number,
    onclick: () => select(roles[(roles.indexOf(state.role) + 1) % roles.length]),
  };
  return element("button", attributes, text);
}
