// The weights, by construction and submodel, and the contrast of two of them.

const heaviest = Math.max(...data.weights.map((cell) => Math.abs(cell.weight)), 1e-9);
const weightRows = new Map(data.weights.map((cell) => [cell.construction, []]));
for (const cell of data.weights) weightRows.get(cell.construction).push(cell);

const shade = (cell) => ({ fill: cell.weight < 0 ? COLOURS.down : COLOURS.up, opacity: (0.6 * Math.abs(cell.weight)) / heaviest });
const rowTitle = (cell) => cell.construction + (cell.thin ? " (thin)" : "");
const cellTitle = (cell) => `${readable(cell.submodel)} in ${cell.construction}`;
const interval = (low, high) => (low === null ? "" : ` (95%: ${plain(low)} to ${plain(high)})`);
const describeCell = (cell) => `${cellTitle(cell)}: weight ${plain(cell.weight)}${interval(cell.low, cell.high)}`;

function drawHeatmap() {
  const heads = data.submodels.map((name) => element("th", { scope: "col", title: data.accounts[name].asks }, readable(name)));
  redraw(
    byId("heatmap"),
    element("thead", {}, element("tr", {}, element("td"), heads, element("th", { scope: "col" }, "training roles"))),
    element("tbody", {}, [...weightRows].map(([construction, cells]) =>
      element("tr", { class: cells[0].thin ? "thin" : "", "aria-current": construction === state.role?.construction },
        element("th", { scope: "row" }, rowTitle(cells[0])),
        cells.map((cell) => element("td", {}, cellButton(cell))),
        element("td", { class: "number quiet" }, `${cells[0].n}`)))),
  );
  setTabStop(byId("heatmap"), byId("heatmap").querySelector(`[data-key="cell-${state.cell?.number ?? 0}"]`));
  drawContrast();
}

function cellButton(cell) {
  const { fill, opacity } = shade(cell);
  const attributes = {
    style: `background:${fill}${Math.round(255 * opacity).toString(16).padStart(2, "0")}`,
    title: describeCell(cell),
    "aria-label": describeCell(cell),
    "aria-pressed": cell === state.cell || cell === state.versus,
    "data-key": `cell-${cell.number}`,
    onclick: () => pickCell(cell),
  };
  return element("button", attributes, plain(cell.weight));
}

// The last two cells are kept, and the newer one lists its examples. A second click lets a cell go.
function pickCell(picked) {
  const kept = [state.cell, state.versus].filter(Boolean);
  const [cell, versus] = kept.includes(picked) ? kept.filter((other) => other !== picked) : [picked, ...kept];
  const place = () => byId("heatmap").getBoundingClientRect().top;
  const before = place();
  go({ ...NO_ROLE, construction: cell?.construction, cell: cell && cellName(cell), versus: versus && cellName(versus) });
  scrollBy(0, place() - before); // what is above has changed its height
}

function drawContrast() {
  const { cell, versus, listed } = state;
  const onclick = () => {
    byId("panes").scrollIntoView();
    (byId("roles").querySelector('[aria-pressed="true"]') ?? byId("clear")).focus();
  };
  redraw(
    byId("contrast"),
    [versus, cell].map((one) => one && element("p", {}, `${capital(describeCell(one))}.`)),
    versus && element("p", { id: "difference" }, differenceSentence(versus, cell)),
    !versus && element("p", { class: "quiet" }, cell ? "Choose a second cell to compare the two." : "Choose a cell to list its examples, and a second to compare the two."),
    cell && element("button", { id: "examples", "data-key": "examples", onclick }, `See the examples of ${cell.construction} (${listed.length})`),
  );
}

function differenceSentence(first, second) {
  const difference = first.weight - second.weight;
  const start = `The first less the second is ${signed(difference)}`;
  if (!data.margins) {
    return `${start}. ${first.low === null ? "The model is stored without intervals." : "For its interval, run arglink weights."}`;
  }
  const half = data.margins[Math.max(first.number, second.number)][Math.min(first.number, second.number)] / data.unit;
  const verdict = Math.abs(difference) > half ? "excludes 0, with no correction for trying many pairs" : "includes 0, so the data do not tell the two apart";
  return `${start}${interval(difference - half, difference + half)}. The interval ${verdict}.`;
}

function saveHeatmap() {
  const rows = [...weightRows.values()];
  const heads = [...data.submodels.map(readable), "training roles"].map((name) => name.split(/ (.*)/, 2));
  const [left, wide, top] = [widthOf(...rows.map((cells) => rowTitle(cells[0]))) + 10, Math.max(widthOf(...heads.flat()), 84) + 4, 36];
  const line = data.weights[0].low === null ? 22 : 32;
  const middle = (column) => left + wide * (column + 0.5);
  const shapes = rows.map((cells, row) =>
    shape("g", { transform: `translate(0 ${top + line * row})`, "font-style": cells[0].thin ? "italic" : "normal" },
      caption(left - 10, line / 2 + 4, rowTitle(cells[0]), "end"),
      cells.map((cell, column) => [
        shape("rect", { x: left + wide * column, width: wide - 1, height: line - 1, ...shade(cell) }),
        caption(middle(column), 15, plain(cell.weight), "middle"),
        cell.low !== null && caption(middle(column), 27, `${plain(cell.low)} to ${plain(cell.high)}`, "middle", { "font-size": 10 }),
      ]),
      caption(middle(cells.length), line / 2 + 4, `${cells[0].n}`, "middle")));
  const titles = heads.map((lines, column) => lines.map((text, n) => caption(middle(column), 28 - 15 * (lines.length - 1 - n), text, "middle")));
  saveFigure("weights.svg", "Weights by construction and submodel", data.note, left + wide * heads.length, top + line * rows.length, [titles, shapes]);
}
