// A candidate against its rival, split among the submodels. A row is a bar from `from` to `to`.

// Shapley values are linear, so those of a contrast are differences of the stored ones.
function waterfallRows() {
  const { role, candidate, against, scale } = state;
  const digits = scale === "score" ? 2 : 3;
  const parts = (side) => side?.[scale] ?? new Array(data.submodels.length + 1).fill(0);
  const values = parts(candidate).map((value, n) => (value - parts(against)[n]) / data.unit);
  const whole = (name, about, to) => ({ name, about, from: 0, to, text: plain(to, digits), kind: "total" });
  let total = values.pop();
  const base = whole("base", "If every submodel found it average.", total);
  const steps = data.submodels
    .map((name, n) => [name, values[n]])
    .sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]))
    .map(([name, value]) => ({ ...step(readable(name), total, (total += value), digits), about: data.accounts[name].asks }));
  const needed = showsThreshold(state) ? [{ ...whole("a link needs", "", role.needed), from: role.needed, kind: "mark" }] : [];
  return { total, rows: [base, ...steps, whole("total", "", total), ...needed] };
}

const step = (name, from, to, digits = 2) => ({ name, from, to, text: signed(to - from, digits), kind: to < from ? "down" : "up" });

// From a value to its place between 0 and 1.
function axis(rows) {
  const ends = [0, ...rows.flatMap(({ from, to }) => [from, to])];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  return (value) => (value - least) / (most - least || 1);
}

function bars(rows, attributes = {}) {
  const x = axis(rows);
  return element("table", { class: "bars", ...attributes }, rows.map(({ name, about, from, to, text, kind }) =>
    element("tr", { class: kind },
      element("th", { scope: "row" }, span("name", name), about && span("about quiet", about)),
      element("td", { class: "track" },
        element("span", { class: "bar", style: `left:${100 * x(Math.min(from, to))}%;width:${100 * Math.abs(x(to) - x(from))}%` }),
        element("span", { class: "zero", style: `left:${100 * x(0)}%` })),
      element("td", { class: "number" }, text))));
}

function waterfallTitle() {
  const { role, candidate, against } = state;
  return capital(against ? `${label(role, candidate)} against ${label(role, against)}` : `The probability of ${label(role, candidate)}`);
}

function waterfall() {
  const { role, rivals, against, scale } = state;
  const { total, rows } = waterfallRows();
  const options = rivals.map((item) => [itemName(item), shortened(label(role, item), 44) + (item.credit ? " ✓" : "")]);
  if (scale === "probability") options.push(["nothing", "nothing"]);
  return [
    element("h3", {}, waterfallTitle()),
    element("div", { class: "controls" },
      menu("Against", "against", options, against ? itemName(against) : "nothing"),
      menu("Scale", "scale", [["score", "score (log odds)"], ["probability", "probability"]], scale),
      element("button", { id: "save-waterfall", "data-key": "save", onclick: saveWaterfall }, "Save as SVG")),
    bars(rows, { id: "waterfall" }),
    element("p", { id: "result" }, resultSentence(state, total)),
  ];
}

function menu(title, name, options, value) {
  const onchange = (event) => goWithinRole({ [name]: event.target.value });
  const made = element("select", { id: name, "data-key": name, autocomplete: "off", onchange },
    options.map(([key, text]) => element("option", { value: key }, text)));
  made.value = value;
  return element("label", {}, `${title} `, made);
}

function saveWaterfall() {
  const { role, scale } = state;
  const { total, rows } = waterfallRows();
  const [left, track, line] = [widthOf(...rows.map((row) => row.name)) + 10, 380, 22];
  const share = axis(rows);
  const x = (value) => left + track * share(value);
  const shapes = rows.map(({ name, from, to, text, kind }, n) => {
    const style = kind === "total" ? { "font-weight": "bold" } : {};
    return shape("g", { transform: `translate(0 ${line * n})` },
      caption(left - 10, 15, name, "end", style),
      shape("rect", { x: x(Math.min(from, to)), y: 3, width: Math.max(Math.abs(x(to) - x(from)), 1.5), height: 16, fill: COLOURS[kind] }),
      caption(left + track + 65, 15, text, "end", style));
  });
  const zero = shape("line", { x1: x(0), x2: x(0), y1: 0, y2: line * rows.length, stroke: COLOURS.ink });
  const note = `Shapley values of the ${scale === "score" ? "score (log odds)" : scale}. ${resultSentence(state, total)} Model ${data.model}.`;
  const title = `${capital(role.name)} of ${quoted(role, role)}. ${waterfallTitle()}`;
  saveFigure(`decision-${role.number}.svg`, title, note, left + track + 65, line * rows.length, [shapes, zero]);
}
