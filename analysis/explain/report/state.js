// What the reader has chosen. It all stands in the address, as strings, and the page is drawn from that alone.

const FILTERS = ["document", "construction", "predicate", "outcome"];
const outcomes = new Map([["linked", (role) => role.linked], ["not linked", (role) => !role.linked]]);
for (const [side, verdicts] of Object.entries(data.verdicts ?? {})) {
  outcomes.set(side, (role) => verdicts.includes(role.verdict));
  if (side === "wrong") outcomes.set("wrong link, of any kind", (role) => role.linked && verdicts.includes(role.verdict));
  for (const verdict of verdicts) outcomes.set(verdict, (role) => role.verdict === verdict);
}
const choices = {
  document: data.documents.map((item) => item.name),
  construction: [...new Set([...data.weights, ...data.roles].map((item) => item.construction))],
  outcome: [...outcomes.keys()],
};

const cellName = (cell) => `${cell.submodel}:${cell.construction}`;
const itemName = (item) => `${item.rank ?? "none"}`;
const cellValue = (role, cell) => (role.candidates[0]?.score[data.submodels.indexOf(cell.submodel)] ?? 0) / data.unit;
// A notebook's frame has no address of its own.
const addressed = location.protocol !== "about:";
let address = {};
let state = {};

// `unknown` lists what the address names and the report lacks.
function resolve(given) {
  const unknown = [];
  const find = (key, options, nameOf = String) => {
    const found = options.find((option) => nameOf(option) === given[key]);
    if (given[key] && found === undefined) unknown.push(`${key} “${given[key]}”`);
    return found;
  };
  const filters = { predicate: given.predicate ?? "" };
  for (const [key, options] of Object.entries(choices)) filters[key] = find(key, options) ?? "";
  const [cell, versus] = ["cell", "versus"].map((key) => find(key, data.weights, cellName));
  const listed = filtered(filters, cell);
  const role = find("decision", data.roles, (item) => `${item.number}`) ?? listed[0];
  const items = role ? [...role.candidates, role.none] : [];
  const candidate = find("candidate", items, itemName) ?? items[0];
  const scale = find("scale", ["score", "probability"]) ?? "score";
  const rivals = [role?.none, ...(role?.candidates ?? [])].filter((item) => item && item !== candidate);
  const alone = given.against === "nothing";
  const against = alone && scale === "probability" ? null : (!alone && find("against", rivals, itemName)) || rivals[0];
  return { filters, cell, versus: cell && versus !== cell ? versus : undefined, listed, role, candidate, rivals, against, scale, unknown };
}

function filtered({ document, construction, predicate, outcome }, cell) {
  const wanted = predicate.trim().toLowerCase();
  return data.roles
    .filter((role) =>
      (!document || data.documents[role.document].name === document) &&
      (!construction || role.construction === construction) &&
      (!wanted || [words(role, role), role.roleset].some((name) => name.toLowerCase().includes(wanted))) &&
      (!outcome || outcomes.get(outcome)(role)))
    .sort(cell ? (a, b) => cellValue(b, cell) - cellValue(a, cell) : (a, b) => b.linked - a.linked);
}

// An empty value takes a key out of the address. With `amend`, the change is no step of its own for Back.
function go(changes, amend = false) {
  const next = Object.fromEntries(Object.entries({ ...address, ...changes }).filter(([, value]) => value));
  const hash = `#${new URLSearchParams(next)}`;
  if (addressed && hash !== (location.hash || "#")) history[amend ? "replaceState" : "pushState"](null, "", hash);
  show(next);
}

const NO_ROLE = { decision: "", candidate: "", against: "" };
const select = (role) => go({ ...NO_ROLE, decision: `${role.number}` });
const goWithinRole = (changes) => go({ decision: `${state.role.number}`, ...changes });

function choose(item) {
  goWithinRole({ candidate: itemName(item), ...(address.against === itemName(item) && { against: itemName(state.candidate) }) });
}
