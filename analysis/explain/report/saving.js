// Files to take away: a table as CSV, and a figure as SVG.

const COLOURS = { up: "#0072b2", down: "#d55e00", total: "#6b737c", mark: "#16191d", ink: "#16191d" };
const FONT = { "font-family": "sans-serif", "font-size": 13 };

function save(name, type, text) {
  const target = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href: target, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(target), 60000);
}

// Text that a spreadsheet would run gets an apostrophe. The byte order mark tells Excel the encoding.
function saveTable(name, rows) {
  const guarded = new RegExp(`^(?:${data.guarded})`);
  const cell = (value) =>
    typeof value === "string" ? `"${guarded.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"` : `${value ?? ""}`;
  save(name, "text/csv", `\ufeff${rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("")}`);
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

// XML has no way to write a control character.
const caption = (x, y, text, anchor = "start", style = {}) =>
  shape("text", { x, y, "text-anchor": anchor, ...style }, text.replace(/[\x00-\x1f\ufffe\uffff]/g, " "));

function widthOf(...texts) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `bold ${FONT["font-size"]}px ${FONT["font-family"]}`;
  return Math.ceil(Math.max(0, ...texts.map((text) => pen.measureText(text).width)));
}

// The figure gets its title above, and its note below in lines that fit.
function saveFigure(name, title, note, width, height, shapes) {
  width = Math.max(width, widthOf(title));
  const lines = [""];
  for (const word of note.split(" ")) {
    if (widthOf(lines.at(-1) + word) > width) lines.push("");
    lines.push(`${lines.pop()}${word} `);
  }
  const [across, down] = [width + 20, height + 50 + 16 * lines.length];
  const figure = shape("svg", { width: across, height: down, viewBox: `0 0 ${across} ${down}`, fill: COLOURS.ink, ...FONT },
    shape("rect", { width: across, height: down, fill: "white" }),
    caption(10, 22, title, "start", { "font-weight": "bold" }),
    shape("g", { transform: "translate(10 34)" }, shapes),
    lines.map((line, n) => caption(10, height + 54 + 16 * n, line, "start", { "font-size": 12 })));
  save(name, "image/svg+xml", new XMLSerializer().serializeToString(figure));
}
