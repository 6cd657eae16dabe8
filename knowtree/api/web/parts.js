// What every page is made of: its states, messages, dialogs, tables and links.
import { button, fill, h } from "../map/dom.js";
import { session } from "./api.js";

const TOAST_SECONDS = 10;

export const STAGES = {
  parse: "Reading", extract: "Writing cards", embed: "Embedding", refd: "Finding pairs", judge: "Judging", merge: "Merging",
};

/** The server's messages begin in lower case, and have no full stop. */
export const sentence = (said) => said.charAt(0).toUpperCase() + said.slice(1) + (/[.…。]$/.test(said) ? "" : ".");
export const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function address(page, query = {}) {
  const given = Object.entries({ kb: session.kb, ...query }).filter(([, value]) => value);
  return `#${page}?${new URLSearchParams(given)}`;
}

/** Put the page's state in its address, without loading it again. */
export const remember = (page, query) => history.replaceState(null, "", address(page, query));
export const link = (label, page, query, selector = "") => h(`a${selector}`, { href: address(page, query) }, label);

export const loading = (what = "Loading") => h("p.state.loading", { role: "status" }, `${what}…`);
export const blank = (title, ...more) => h("div.state", h("h2", title), more);
export const failed = (error, again) => h("div.state.failed", { role: "alert" }, h("p", sentence(error.message)), again && button("Try again", again));

/** Fill the element with what `build` gives: first with a wait, and on a failure with its cause and a way on.
 * Content that needs to be on the page first, to measure itself or to take the focus, listens for "shown". */
export function load(element, build, what) {
  const attempt = (element.attempt = Symbol());
  const show = (content) => attempt === element.attempt && fill(element, content).firstChild?.dispatchEvent(new Event("shown"));
  fill(element, loading(what));
  element.loaded = build().then(show, (error) => error.name !== "AbortError" && show(failed(error, () => load(element, build, what))));
  return element;
}

export function toast(message, action, selector = "") {
  const made = h(`div.toast${selector}`, h("span", message), action);
  made.onclick = () => made.remove();
  setTimeout(made.onclick, 1000 * TOAST_SECONDS);
  fill(document.getElementById("toasts"), made);
}

/** A button whose work takes a while, and may fail. */
export function action(label, work, selector) {
  const made = button(label, async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = true;
    await attempt(work);
    made.ariaBusy = null;
  }, selector);
  return made;
}

export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    if (error.name !== "AbortError") toast(sentence(error.message), null, ".failed");
  }
}

export function dialog(title, content, selector = "") {
  const close = Object.assign(button("×", () => made.close(), ".close"), { ariaLabel: "Close" });
  const made = h(`dialog${selector}`, { ariaLabel: title.textContent ?? title }, h("div.head", close, h("h2", title)), content);
  made.onclose = () => made.remove();
  made.addEventListener("mousedown", (event) => event.target === made && made.close());
  document.body.append(made);
  made.showModal();
  return made;
}

/** A form in a dialog. It stays open, with what was typed, until `submit` has worked. */
export function prompt(title, fields, verb, submit) {
  const fault = h("p.failed", { role: "alert" });
  const form = h("form.body", fields, fault, h("div.row", h("button.primary", verb), button("Cancel", () => made.close())));
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      made.close();
    } catch (error) {
      fault.textContent = sentence(error.message);
    }
    form.ariaBusy = null;
  };
  const made = dialog(title, form);
  form.querySelector("input, textarea, .primary + button").focus();
}

export const field = (label, tag, properties) => h("label.field", label, h(tag, { required: true, autocomplete: "off", ...properties }));

/** `options` are pairs of a value and a label. */
export function choice(ariaLabel, options, value, onchange) {
  const made = h("select", { ariaLabel }, options.map(([value, label]) => h("option", { value }, label)));
  return Object.assign(made, { value: value ?? "", onchange: () => onchange(made.value) });
}

export function table(heads, rows) {
  const head = heads.length > 0 && h("thead", h("tr", heads.map((one) => h("th", one))));
  return h("div.table", h("table", head, h("tbody", rows.map((row) => (row instanceof Node ? row : h("tr", row.map((cell) => h("td", cell))))))));
}

/** A long list, a part at a time. */
export function someOf(items, draw, step = 50) {
  const rest = items.length > step && button(`Show more (${items.length - step})`, () => {
    const more = h("div", { tabIndex: -1 }, someOf(items.slice(step), draw, 4 * step));
    rest.replaceWith(more);
    more.focus({ preventScroll: true });
  });
  return [draw(items.slice(0, step)), rest];
}
