// Drawing the page from an address, and the controls that change the address.

const control = (name) => byId(`filter-${name}`);

function show(given) {
  const relisted = [...FILTERS, "cell"].some((key) => given[key] !== address[key]);
  address = given;
  state = resolve(given);
  for (const name of FILTERS) if (control(name).value !== state.filters[name]) control(name).value = state.filters[name];
  byId("warning").textContent = [
    data.trainedOn > 0 && `The model was trained on ${data.trainedOn} of these documents, which flatters it.`,
    state.unknown.length > 0 && `The address names what this report lacks: ${state.unknown.join(", ")}.`,
  ].filter(Boolean).join(" ");
  drawDetail();
  drawHeatmap();
  followText();
  followRole(relisted);
}

const showAddress = () => show(addressed ? Object.fromEntries(new URLSearchParams(location.hash.slice(1))) : address);

function start() {
  for (const [name, options] of Object.entries(choices)) {
    control(name).append(element("option", { value: "" }, "all"));
    for (const value of options) control(name).append(element("option", { value }, value));
    const cells = name === "construction" && { cell: "", versus: "" };
    control(name).addEventListener("change", () => go({ ...NO_ROLE, ...cells, [name]: control(name).value }));
  }
  control("predicate").addEventListener("input", ({ target: { value } }) =>
    go({ ...NO_ROLE, predicate: value }, Boolean(value && address.predicate)));
  byId("clear").addEventListener("click", () => go(Object.fromEntries(Object.keys(address).map((key) => [key, ""]))));
  byId("save-roles").addEventListener("click", saveRoles);
  byId("save-heatmap").addEventListener("click", saveHeatmap);
  byId("model").textContent = data.model;
  byId("note").textContent = data.note;
  byId("legend-gold").hidden = !data.verdicts;
  arrowKeys(byId("text"));
  arrowKeys(byId("roles"));
  arrowKeys(byId("heatmap"), data.submodels.length);
  addEventListener("hashchange", showAddress);
  addEventListener("beforeprint", () => drawRoles({ from: 0, to: Infinity }));
  addEventListener("afterprint", () => drawRoles());
  // A notebook may draw its frame while it is hidden, and a new width moves the text.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (innerWidth !== width) followText();
    width = innerWidth;
  });
  showAddress();
}

start();
