// Every element is built from data, with text nodes, so that nothing in a document can act as markup.

const NAMESPACES = { svg: "http://www.w3.org/2000/svg", math: "http://www.w3.org/1998/Math/MathML" };

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** h("button.primary", { onclick }, "Save"). Properties may be left out, and so may a child that is false. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (children[0]?.constructor === Object) Object.assign(made, children.shift());
  made.classList.add(...classes);
  return fill(made, children);
}

/** An element of SVG or of MathML. */
export function foreign(namespace, tag, attributes, ...children) {
  const made = document.createElementNS(NAMESPACES[namespace], tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return fill(made, children);
}

export const svg = (...parts) => foreign("svg", ...parts);

export function fill(parent, ...children) {
  const all = new DocumentFragment();
  for (const child of present(children)) all.append(child);
  parent.replaceChildren(all);
  return parent;
}

export function styled(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

export const button = (label, onclick, selector = "") => h(`button${selector}`, { type: "button", onclick }, label);

/** A button that stays pressed. */
export function toggle(label, onchange, selector = "") {
  const made = button(label, () => onchange(isPressed(Object.assign(made, { ariaPressed: !isPressed(made) }))), selector);
  return Object.assign(made, { ariaPressed: false });
}

export const isPressed = (element) => element.ariaPressed === "true";
export const figure = (count) => count.toLocaleString("en");
export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

/** Single keys for a whole page. They rest while someone types, and while a dialog is open. */
export function shortcuts(actions, signal) {
  addEventListener("keydown", (event) => {
    const isElsewhere = event.target.closest("input, textarea, select") || document.querySelector("dialog[open]");
    const presses = [" ", "Enter"].includes(event.key) && event.target.closest("button, a, summary");
    const action = actions[event.key];
    if (!action || isElsewhere || presses || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) action();
  }, { signal });
}
