// The list of roles that pass the filters. Of a long one, a part is drawn at a time.

const PAGE = 50;
const CONTEXT = 45;
let drawnRoles = { from: 0, to: PAGE };

function followRole(relisted) {
  const place = Math.max(state.listed.indexOf(state.role), 0);
  if (relisted || (state.listed.includes(state.role) && (place < drawnRoles.from || place >= drawnRoles.to))) {
    drawnRoles = { from: place - (place % PAGE), to: place - (place % PAGE) + PAGE };
  }
  drawRoles();
  reveal(byId("roles"), byId("roles").querySelector('[aria-pressed="true"]'));
}

function drawRoles({ from, to } = drawnRoles) {
  const { listed, cell, role } = state;
  const order = cell ? `by what ${readable(cell.submodel)} adds to the best candidate` : "links first";
  byId("count").textContent = `${listed.length} of ${data.roles.length}; ${order}`;
  const more = (key, text, change, next) => {
    const onclick = () => {
      Object.assign(drawnRoles, change);
      drawRoles();
      const row = byId("roles").querySelector(`[data-key="${listed[next].number}"]`);
      setTabStop(byId("roles"), row);
      row.focus();
    };
    return element("button", { class: "more", "data-key": key, onclick }, text);
  };
  redraw(
    byId("roles"),
    role && !listed.includes(role) && roleRow(role, span("tag", "outside the filters")),
    from > 0 && more("earlier", `Show earlier roles (${from})`, { from: from - PAGE }, from - 1),
    listed.slice(from, to).map((other) => roleRow(other)),
    listed.length > to && more("later", `Show more (${listed.length - to} left)`, { to: to + PAGE }, to),
    !listed.length && element("p", {}, data.roles.length ? "No role matches the filters." : "No role is unsaid."),
  );
  setTabStop(byId("roles"));
  byId("save-roles").disabled = !listed.length;
}

function roleRow(role, remark) {
  const [best] = role.candidates;
  const [before, predicate, after] = inContext(role, role.span, CONTEXT, 2 * CONTEXT);
  return element("button",
    { class: "row", "aria-pressed": role === state.role, "data-key": role.number, onclick: () => select(role) },
    span("line",
      span("grow", element("b", {}, predicate), ` ${role.name} → `, role.linked ? words(role, best) : element("i", {}, "no link")),
      remark,
      role.verdict && verdictTag(role),
      span("number", state.cell ? signed(cellValue(role, state.cell)) : percent((role.linked ? best : role.none).p))),
    span("context quiet", before, element("b", {}, predicate), after));
}

function saveRoles() {
  const columns = {
    decision: (role) => role.number,
    document: (role) => data.documents[role.document].name,
    predicate: (role) => words(role, role),
    predicate_start: (role) => role.span[0],
    predicate_end: (role) => role.span[1],
    roleset: (role) => role.roleset,
    role: (role) => role.role,
    role_label: (role) => role.name,
    construction: (role) => role.construction,
    filler: (role, best) => (role.linked ? words(role, best) : null),
    reason: (role) => role.reason,
    best: (role, best) => best && words(role, best),
    best_start: (role, best) => best?.span[0],
    best_end: (role, best) => best?.span[1],
    best_probability: (role, best) => best?.p,
    no_link: (role) => role.none.p,
    ...(data.verdicts && {
      verdict: (role) => role.verdict,
      gold: (role) => [...new Set(role.gold.filter(Boolean).map((mention) => words(role, { span: mention })))].join(" | "),
    }),
    context: (role) => (role.sentence ? slice(role.document, ...role.sentence) : inContext(role, role.span, 2 * CONTEXT, 2 * CONTEXT).join("")),
    model: () => data.model,
  };
  const values = [...data.submodels.map((name) => `shap_${name}`), "base"];
  const rows = state.listed.map((role) => {
    const [best] = role.candidates;
    return [...Object.values(columns).map((read) => read(role, best)), ...values.map((_, n) => best && best.score[n] / data.unit)];
  });
  saveTable("examples.csv", [[...Object.keys(columns), ...values], ...rows]);
}
