// The filters, the list of roles, and what is selected.

const PAGE = 50;
const CONTEXT = 45;
const state = { listed: [], shown: PAGE, role: null, candidate: null, against: null, scale: "score", cell: null };
const filters = Object.fromEntries(
  ["document", "construction", "predicate", "outcome"].map((name) => [name, byId(`filter-${name}`)]),
);
const outcomes = { linked: (role) => role.linked, "not linked": (role) => !role.linked };
for (const [side, verdicts] of Object.entries(data.verdicts ?? {})) {
  outcomes[side] = (role) => verdicts.includes(role.verdict);
  for (const verdict of verdicts) outcomes[verdict] = (role) => role.verdict === verdict;
}

const cellValue = (role) => (role.candidates[0]?.score[data.submodels.indexOf(state.cell.submodel)] ?? 0) / data.unit;

function applyFilters() {
  const [number, construction, predicate, outcome] = Object.values(filters).map((control) => control.value);
  const wanted = predicate.trim().toLowerCase();
  if (state.cell?.construction !== construction) state.cell = null;
  state.listed = data.roles.filter((role) =>
    (!number || role.document === Number(number)) &&
    (!construction || role.construction === construction) &&
    (!wanted || [words(role, role), role.roleset].some((name) => name.toLowerCase().includes(wanted))) &&
    (!outcome || outcomes[outcome](role)));
  state.listed.sort(state.cell ? (a, b) => cellValue(b) - cellValue(a) : (a, b) => b.linked - a.linked);
  state.shown = PAGE;
  byId("roles").scrollTop = 0;
  drawHeatmap();
  select(state.listed[0]);
}

function listExamples(cell) {
  filters.construction.value = cell.construction;
  state.cell = cell;
  applyFilters();
  (byId("roles").querySelector("button") ?? filters.construction).focus();
}

function select(role) {
  state.role = role;
  choose(role?.candidates[0] ?? role?.none);
  drawRoles();
  reveal(byId("roles"), byId("roles").querySelector('[aria-pressed="true"]'));
  drawDetail();
  drawText();
}

function choose(item) {
  const role = state.role;
  state.candidate = item;
  state.against = state.scale === "probability" ? null : item === role?.none ? role?.candidates[0] : role?.none;
}

function drawRoles() {
  const { listed, shown, cell } = state;
  const order = cell ? `${describeCell(cell)}; its largest values first` : "links first";
  byId("count").textContent = `${listed.length} of ${data.roles.length}; ${order}`;
  const onclick = () => {
    state.shown += PAGE;
    drawRoles();
    byId("roles").children[shown].focus();
  };
  redraw(
    byId("roles"),
    listed.slice(0, shown).map(roleRow),
    listed.length > shown && element("button", { class: "more", onclick }, `Show more (${listed.length - shown} left)`),
    !listed.length && element("p", {}, data.roles.length ? "No role matches the filters." : "No role is unsaid."),
  );
  setTabStop(byId("roles"));
}

function roleRow(role) {
  const [from, to] = role.span;
  const best = role.candidates[0];
  const lead = slice(role.document, from - CONTEXT, from);
  const before = from > CONTEXT ? lead.replace(/^\S*/, "…") : lead;
  return element("button",
    { class: "row", "aria-pressed": role === state.role, "data-key": role.number, onclick: () => select(role) },
    span("line",
      span("grow", element("b", {}, words(role, role)), ` ${role.name} → `,
        role.linked ? words(role, best) : element("i", {}, "no link")),
      role.verdict && verdictTag(role),
      span("number", state.cell ? signed(cellValue(role)) : percent((role.linked ? best : role.none).p))),
    span("context quiet", before, element("b", {}, words(role, role)), slice(role.document, to, to + 2 * CONTEXT)));
}

function start() {
  const constructions = new Set([...data.weights, ...data.roles].map((item) => item.construction));
  const options = {
    document: data.documents.map((item, number) => [number, item.name]),
    construction: [...constructions].map((name) => [name, name]),
    outcome: Object.keys(outcomes).map((name) => [name, name]),
  };
  for (const [name, pairs] of Object.entries(options)) {
    for (const [value, text] of [["", "all"], ...pairs]) filters[name].append(element("option", { value }, text));
    filters[name].addEventListener("change", applyFilters);
  }
  filters.predicate.addEventListener("input", applyFilters);
  byId("clear").addEventListener("click", () => {
    for (const control of Object.values(filters)) control.value = "";
    applyFilters();
  });
  byId("model").textContent = data.model;
  byId("note").textContent = data.note;
  byId("legend-gold").hidden = !data.verdicts;
  byId("warning").hidden = !data.trainedOn;
  byId("warning").textContent = `The model was trained on ${data.trainedOn} of these documents, which flatters it.`;
  arrowKeys(byId("text"));
  arrowKeys(byId("roles"));
  arrowKeys(byId("heatmap"), data.submodels.length);
  applyFilters();
}

start();
