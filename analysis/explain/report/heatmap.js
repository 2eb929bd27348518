// The weights, by construction and submodel.

function drawHeatmap() {
  const most = Math.max(...data.weights.map((cell) => Math.abs(cell.weight)), 1e-9);
  const rows = new Map();
  for (const cell of data.weights) rows.set(cell.construction, [...(rows.get(cell.construction) ?? []), cell]);
  const heads = ["", ...data.submodels.map(readable), "n"];
  redraw(
    byId("heatmap"),
    element("thead", {}, element("tr", {}, heads.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, [...rows].map(([construction, cells]) =>
      element("tr", { class: cells[0].thin ? "thin" : "" },
        element("th", { scope: "row" }, construction + (cells[0].thin ? " (thin)" : "")),
        cells.map((cell) => element("td", {}, cellButton(cell, most))),
        element("td", { class: "number quiet" }, `${cells[0].n}`)))),
  );
  setTabStop(byId("heatmap"));
}

function describeCell(cell) {
  const interval = cell.low === null ? "" : ` (95%: ${plain(cell.low)} to ${plain(cell.high)})`;
  return `${readable(cell.submodel)} in ${cell.construction}: weight ${plain(cell.weight)}${interval}`;
}

function cellButton(cell, most) {
  const colour = `rgba(${cell.weight < 0 ? "213,94,0" : "0,114,178"},${(0.6 * Math.abs(cell.weight)) / most})`;
  const attributes = {
    style: `background:${colour}`,
    title: describeCell(cell),
    "aria-label": describeCell(cell),
    "aria-pressed": cell === state.cell,
    onclick: () => listExamples(cell),
  };
  return element("button", attributes, plain(cell.weight));
}
