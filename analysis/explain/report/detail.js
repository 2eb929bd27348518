// The selected role: its ranked candidates, a waterfall, and the evidence inside the submodels.

const label = (role, item) => (item === role.none ? "no link" : `“${words(role, item)}”`);

function drawDetail() {
  const { role, candidate } = state;
  if (!role) return redraw(byId("detail"), element("p", {}, "There is no role to show."));
  const best = role.candidates[0];
  const outcome = !best
    ? "Not linked: the text has no candidate."
    : `${role.linked ? `Linked to ${label(role, best)}: its` : "Not linked: the best candidate's"} probability, ` +
      `${percent(best.p)}, ${role.linked ? "reaches" : "is below"} the threshold of ${percent(role.threshold)}.`;
  const gold = role.gold.map((mention) => (mention ? label(role, { span: mention }) : "(outside the text)"));
  const list = element("div", { id: "candidates" }, [...role.candidates, role.none].map(candidateRow));
  arrowKeys(list);
  setTabStop(list);
  const siblings = data.roles.filter((r) => r !== role && r.document === role.document && r.span[0] === role.span[0]);
  redraw(
    byId("detail"),
    element("h2", {}, `${words(role, role)}: ${role.name} `,
      span("quiet", `${role.roleset} ${role.role}, decision ${role.number}`)),
    element("p", {}, outcome),
    role.verdict && element("p", {}, verdictTag(role), gold.length > 0 && ` Gold: ${[...new Set(gold)].join(", ")}`),
    element("p", { class: "quiet" }, element("b", {}, role.construction), `, as ${role.reason}.`),
    siblings.length > 0 && element("p", { class: "quiet" }, "Also unsaid: ", siblings.flatMap(siblingButton)),
    element("h3", {}, "Candidates ", span("quiet", `${role.candidates.length} of ${role.count}`)),
    list,
    best && question(role, candidate),
    best && candidate !== role.none && evidence(role, candidate),
  );
}

function siblingButton(role) {
  const attributes = { "data-key": "sibling", onclick: () => select(role) };
  return [element("button", attributes, `${role.role} ${role.name}`), " "];
}

function verdictTag(role) {
  return span("tag", `${data.verdicts.right.includes(role.verdict) ? "✓" : "✗"} ${role.verdict}`);
}

function candidateRow(item, place) {
  const role = state.role;
  const onclick = () => {
    choose(item);
    drawDetail();
    drawText();
  };
  return element("button",
    { class: "row line", "aria-pressed": item === state.candidate, "data-key": `candidate${place}`, onclick },
    span("rank quiet", `${item.rank ?? ""}`),
    span("grow", item === role.none ? element("i", {}, "no link") : words(role, item)),
    item.credit && span("tag", item.credit < 1 ? `✓ credit ${item.credit}` : "✓ gold"),
    span("meter", element("span", { style: `width:${100 * item.p}%` })),
    element("span", { class: "number", style: "width:3.6em" }, percent(item.p)));
}

// Shapley values are linear, so those of a contrast are differences of the stored ones.
function question(role, item) {
  const { scale, against } = state;
  const parts = (side) => side?.[scale] ?? new Array(data.submodels.length + 1).fill(0);
  const values = parts(item).map((value, n) => (value - parts(against)[n]) / data.unit);
  const base = values.pop();
  const rivals = [role.none, ...role.candidates].filter((other) => other !== item);
  if (scale === "probability") rivals.unshift(null);
  const rivalMenu = menu("against", rivals.map((other) => [other, other ? label(role, other).slice(0, 40) : "nothing"]));
  const scaleMenu = menu("scale", [["score", "score (log odds)"], ["probability", "probability"]]);
  const steps = values.map((value, n) => [readable(data.submodels[n]), value]);
  steps.sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  return [
    element("h3", {}, `Why ${label(role, item)}${against ? ` rather than ${label(role, against)}` : ""}?`),
    element("div", { class: "controls" },
      element("label", {}, "Against ", rivalMenu), element("label", {}, "Scale ", scaleMenu)),
    waterfall(base, steps, scale === "score" ? 2 : 3),
  ];
}

function menu(name, options) {
  const onchange = (event) => {
    state[name] = options[event.target.selectedIndex][0];
    if (name === "scale") choose(state.candidate);
    drawDetail();
  };
  const made = element("select", { id: name, "data-key": name, onchange },
    options.map(([, text]) => element("option", {}, text)));
  made.selectedIndex = options.findIndex(([value]) => value === state[name]);
  return made;
}

function waterfall(base, steps, digits) {
  let total = base;
  const rows = steps.map(([name, value]) => [name, total, (total += value), signed(value, digits)]);
  const whole = (name, value) => [name, 0, value, plain(value, digits), "total"];
  const table = bars([whole("base", base), ...rows, whole("output", total)]);
  table.id = "waterfall";
  return table;
}

function bars(rows) {
  const ends = [0, ...rows.flatMap(([, from, to]) => [from, to])];
  const [least, most] = [Math.min(...ends), Math.max(...ends)];
  const x = (value) => (100 * (value - least)) / (most - least || 1);
  return element("table", { class: "bars" }, rows.map(([name, from, to, text, kind]) => {
    const style = `left:${x(Math.min(from, to))}%;width:${Math.abs(x(to) - x(from))}%`;
    return element("tr", { class: kind ?? "" },
      element("th", { scope: "row", title: name }, name),
      element("td", { class: "track" },
        element("span", { class: `bar ${kind ?? (to < from ? "down" : "up")}`, style }),
        element("span", { class: "zero", style: `left:${x(0)}%` })),
      element("td", { class: "number" }, text));
  }));
}

function evidence(role, item) {
  const heading = element("h3", {}, `Evidence for ${label(role, item)}`);
  if (!item.evidence) {
    const why = role.candidates[0].evidence
      ? "The report holds evidence for the best candidates and the gold one."
      : "The report holds no evidence for this role; a higher --evidence-roles adds it.";
    return [heading, element("p", { class: "quiet" }, `${why} In Python: evidence(${role.number}, ${item.rank}).`)];
  }
  const { features, chain, cloze } = item.evidence;
  const events = chain?.map((pair) => pair.join(" ")).join(" → ") || "no earlier event";
  const tables = Object.entries(features).map(([name, { base, output, exact, values }]) =>
    element("div", {},
      element("h4", {}, `${readable(name)} `,
        span("quiet", `raw ${plain(output)}, base ${plain(base)}${exact ? "" : ", sampled"}`)),
      bars(values.map(([feature, value]) => [feature, 0, value, signed(value)]))));
  return [
    heading,
    cloze && element("p", { id: "cloze" }, element("b", {}, "cloze "), cloze),
    chain && element("p", { id: "chain" }, element("b", {}, "narrative "), `${events} ⇒ ${role.roleset} ${role.role}`),
    element("div", { class: "features" }, tables),
  ];
}
