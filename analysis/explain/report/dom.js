// The data, and small helpers. All text reaches the page through `element`, as text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
data.roles.forEach((role, number) => (role.number = number));
// Offsets count code points, and JavaScript's strings do not.
for (const item of data.documents) item.characters = Array.from(item.text);

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat().filter((child) => child || child === ""));
  return made;
}

const span = (kind, ...children) => element("span", { class: kind }, ...children);
const slice = (number, from, to) => data.documents[number].characters.slice(Math.max(from, 0), to).join("");
const words = (role, item) => slice(role.document, ...item.span);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const plain = (value, digits = 2) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const signed = (value, digits = 2) => plain(value, digits).replace(/^(?=\d)/, "+");
const readable = (name) => name.replaceAll("_", " ");

// A group of buttons is one stop for Tab. The arrow keys move inside it, in rows of `across`.
function arrowKeys(group, across = 1) {
  group.addEventListener("keydown", (event) => {
    const buttons = [...group.querySelectorAll("button")];
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -across, ArrowDown: across };
    const ends = { Home: 0, End: buttons.length - 1 };
    const next = buttons[ends[event.key] ?? buttons.indexOf(event.target) + steps[event.key]];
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
  part.replaceChildren(...children.flat().filter(Boolean));
  part.scrollTop = top;
  if (key) part.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

function reveal(box, item) {
  if (!item) return;
  const top = item.offsetTop - box.scrollTop;
  if (top < 0 || top + item.offsetHeight > box.clientHeight) box.scrollTop = item.offsetTop - box.clientHeight / 2;
}
