// The selected role: the decision in words, the ranked candidates, a waterfall, and the evidence in the submodels.

function drawDetail() {
  const { role, candidate } = state;
  if (!role) return redraw(byId("detail"), element("p", {}, "There is no role to show."));
  const [best] = role.candidates;
  const subject = candidate === role.none ? best : candidate;
  const gold = role.gold.map((mention) => (mention ? quoted(role, { span: mention }) : "(outside the text)"));
  const list = element("div", { id: "candidates" }, [...role.candidates, role.none].map(candidateRow));
  arrowKeys(list);
  setTabStop(list);
  const siblings = data.roles.filter((other) => other !== role && other.document === role.document && other.span[0] === role.span[0]);
  const exclusion = exclusionSentences(role, subject);
  redraw(
    byId("detail"),
    element("h2", {}, `${words(role, role)}: ${role.name} `, span("quiet", `${role.roleset} ${role.role}, decision ${role.number}`)),
    role.meaning && element("p", { id: "meaning", class: "quiet" }, role.meaning),
    element("p", { id: "decision" }, decisionSentence(role)),
    best && element("p", { id: "reasons" }, reasonsSentence(role, subject)),
    exclusion.length > 0 && element("p", { id: "exclusion" }, element("b", {}, "Exclusion. "), exclusion.join(" ")),
    role.verdict && element("p", {}, verdictTag(role), gold.length ? ` Gold: ${[...new Set(gold)].join(", ")}` : " The labels give it no filler."),
    element("p", { class: "quiet" }, "Its construction is ", element("b", {}, role.construction), `, as ${role.constructionReason}.`),
    siblings.length > 0 && element("p", { id: "siblings", class: "quiet" }, "Also unsaid: ", siblings.map(siblingButton)),
    element("h3", {}, "Candidates ", span("quiet", `${role.candidates.length} of ${role.count}`)),
    list,
    best && waterfall(),
    best && evidence(role, subject),
  );
}

function siblingButton(role) {
  return [element("button", { "data-key": "sibling", title: role.role, onclick: () => select(role) }, role.name), " "];
}

function verdictTag(role) {
  return span("tag", `${data.verdicts.right.includes(role.verdict) ? "✓" : "✗"} ${role.verdict}`);
}

function candidateRow(item) {
  const { role } = state;
  const real = item !== role.none;
  const [before, phrase, after] = real && hasTwin(role, item) ? inContext(role, item.span, 30, 30) : [];
  const attributes = { "aria-pressed": item === state.candidate, "data-key": `candidate-${itemName(item)}`, onclick: () => choose(item) };
  return element("button", { class: "row line", ...attributes },
    span("rank quiet", `${item.rank ?? ""}`),
    span("grow",
      span("words", real ? words(role, item) : element("i", {}, "no link")),
      real && [" ", span("where quiet", item.referent && `means ${shortened(item.referent, 40)}; `, whereabouts(item))],
      phrase && span("twin quiet", before, element("b", {}, phrase), after)),
    item.credit && span("tag", item.credit < 1 ? `overlaps gold: credit ${item.credit}` : "✓ gold"),
    span("meter", element("span", { style: `width:${100 * item.p}%` })),
    span("number", percent(item.p)));
}

function evidence(role, item) {
  const heading = element("h3", {}, `Evidence for ${label(role, item)}`);
  if (!item.evidence) {
    const why = role.candidates[0].evidence
      ? "The report holds evidence for the leading candidates and the gold one."
      : "The report holds no evidence for this role; a higher --evidence-roles adds it.";
    return [heading, element("p", { class: "quiet" }, `${why} In Python: evidence(${role.number}, ${item.rank}).`)];
  }
  const { features, events, cloze } = item.evidence;
  const side = (title, later) => {
    const filled = events.filter((event) => event[2] === later).map(([name, predicate]) => `${name} of “${predicate}”`);
    return filled.length ? `${title}: ${filled.join(", ")}. ` : "";
  };
  const tables = Object.entries(features).map(([name, { base, output, exact, values }]) =>
    element("div", {},
      element("h4", {}, `Inside ${readable(name)} `,
        span("quiet", `from ${plain(base)} with no feature to ${plain(output)}, on its own scale${exact ? "" : "; estimated by sampling"}`)),
      bars(values.map(([phrase, value]) => step(data.phrases[phrase], 0, value)))));
  return [
    heading,
    cloze && element("p", { id: "cloze" }, element("b", {}, "The blank. "), cloze),
    events && element("p", { id: "chain" }, element("b", {}, "Its other roles. "), side("Up to here", false) + side("Later", true) || "None nearby."),
    element("div", { class: "features" }, tables),
  ];
}
