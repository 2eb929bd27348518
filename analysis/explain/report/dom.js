// The data, and small helpers. All text reaches the page through `element`, as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
data.roles.forEach((role, number) => (role.number = number));
data.weights.forEach((cell, number) => (cell.number = number));
// Offsets count code points, and JavaScript's strings do not.
for (const item of data.documents) item.characters = Array.from(item.text);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const span = (kind, ...children) => element("span", { class: kind }, ...children);
const slice = (number, from, to) => data.documents[number].characters.slice(Math.max(from, 0), to).join("");
const words = (role, item) => slice(role.document, ...item.span);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const plain = (value, digits = 2) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const signed = (value, digits = 2) => plain(value, digits).replace(/^(?=\d)/, "+");
const oneLine = (text) => text.replace(/\s+/g, " ");
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const readable = (name) => name.replaceAll("_", " ");

function shortened(text, most) {
  const characters = Array.from(oneLine(text));
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}

// A phrase of a role's document between the words around it, as three strings.
function inContext(role, [from, to], before, after) {
  const lead = slice(role.document, from - before, from);
  const tail = slice(role.document, to, to + after);
  const cut = to + after < data.documents[role.document].characters.length;
  return [from > before ? lead.replace(/^\S*/, "…") : lead, slice(role.document, from, to), cut ? tail.replace(/\S*$/, "…") : tail];
}

// A group of buttons is one stop for Tab. The arrow keys move inside it, in rows of `across`.
function arrowKeys(group, across = 1) {
  group.addEventListener("keydown", (event) => {
    const buttons = [...group.querySelectorAll("button")];
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across };
    const ends = { Home: 0, End: buttons.length - 1 };
    const step = steps[event.key];
    let place = buttons.indexOf(event.target);
    if (place < 0) { // the focus is on text between two buttons
      const before = (button) => button.compareDocumentPosition(event.target) & Node.DOCUMENT_POSITION_FOLLOWING;
      place = buttons.filter(before).length - (step > 0);
    }
    const next = buttons[ends[event.key] ?? place + step];
    if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    setTabStop(group, next);
    next.focus();
  });
}

function setTabStop(group, stop = group.querySelector('[aria-pressed="true"]') ?? group.querySelector("button")) {
  for (const button of group.querySelectorAll("button")) button.tabIndex = button === stop ? 0 : -1;
}

// Drawing a part again replaces its controls. The focus goes to the new one with the same key.
function redraw(part, ...children) {
  const key = part.contains(document.activeElement) && document.activeElement.dataset.key;
  const top = part.scrollTop;
  part.replaceChildren(...children.flat(Infinity).filter(Boolean));
  part.scrollTop = top;
  if (key) part.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

// Scroll a box so that the items are in it, and say whether they all fit.
function reveal(box, ...items) {
  const edges = items.filter(Boolean).map((item) => item.getBoundingClientRect());
  if (!edges.length) return true;
  const origin = box.getBoundingClientRect().top;
  const top = Math.min(...edges.map((edge) => edge.top)) - origin;
  const bottom = Math.max(...edges.map((edge) => edge.bottom)) - origin;
  if (top < 0 || bottom > box.clientHeight - 10) box.scrollTop += (top + bottom - box.clientHeight) / 2;
  return bottom - top <= box.clientHeight - 2;
}
