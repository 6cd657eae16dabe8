// Sign in, choose a knowledge base, and show the page that the address names.
import { button, fill, h } from "../map/dom.js";
import { asName, every, get, send, session } from "./api.js";
import { askPage } from "./ask.js";
import { documentsPage } from "./documents.js";
import "./formulas.js";
import { mapPage } from "./map.js";
import { address, blank, choice, field, link, load, prompt, sentence } from "./parts.js";
import { reviewPage } from "./review.js";
import { acceptDrops } from "./uploads.js";
import { usagePage } from "./usage.js";
import { versionsPage } from "./versions.js";

// Each takes the address's query and a signal that ends with the page, and gives its content.
const PAGES = { map: mapPage, documents: documentsPage, ask: askPage, review: reviewPage, usage: usagePage };
const INNER = { versions: [versionsPage, "documents"] };
const LAST_KB = "knowtree-kb";

const [header, main] = ["header", "main"].map((tag) => document.querySelector(tag));
const brand = h("b.brand", h("img", { src: "static/app/icon.svg", alt: "" }), h("span", "Knowtree"));
let visit = new AbortController();
let bases = null;

function leave() {
  visit.abort();
  visit = new AbortController();
  for (const open of document.querySelectorAll("dialog")) open.close();
  if (!bases) fill(header, brand);
}

function route() {
  leave();
  if ("needsKey" in document.body.dataset && !session.key) return signIn();
  const [, name, search] = location.hash.match(/^#?(\w*)\??(.*)/s);
  const query = Object.fromEntries(new URLSearchParams(search));
  const [page, tab] = Object.hasOwn(INNER, name) ? INNER[name] : Object.hasOwn(PAGES, name) ? [PAGES[name], name] : [mapPage, "map"];
  const { signal } = visit;
  load(main, async () => {
    await open(query.kb, signal);
    drawHeader(tab);
    if (bases.includes(session.kb)) return page(query, signal);
    const none = bases.length ? `No knowledge base called ${session.kb}` : "No knowledge base yet";
    return blank(none, session.mayWrite ? button("Make it", () => create(session.kb), ".primary") : h("p", "This key can only read."));
  });
}

async function open(wanted, signal) {
  if (!bases) {
    const [access, found] = await Promise.all([get("/access", {}, signal), every("/kbs", signal)]);
    [session.access, bases] = [access, found.map(({ name }) => name)];
  }
  const usual = [localStorage.getItem(LAST_KB), "default", bases[0]].find((name) => bases.includes(name));
  session.kb = wanted ?? usual ?? session.access.kbs?.[0] ?? "default";
  if (!bases.length && !wanted && session.mayWrite) bases.push((await send("PUT", "~", { signal })).name);
  localStorage.setItem(LAST_KB, session.kb);
}

function drawHeader(tab) {
  const title = (name) => name[0].toUpperCase() + name.slice(1);
  const focused = [...header.querySelectorAll("a, select")].indexOf(document.activeElement);
  const names = [...new Set([...bases, session.kb])].map((name) => [name, name]);
  const chooser = choice("Knowledge base", [...names, ...(session.mayWrite ? [["", "New…"]] : [])], session.kb, (kb) => {
    chooser.value = session.kb;
    if (kb) location.hash = address(tab, { kb });
    else create("");
  });
  document.title = `${title(tab)} · ${session.kb} · Knowtree`;
  fill(header, brand, chooser,
    h("nav", Object.keys(PAGES).map((name) => Object.assign(link(title(name), name), { ariaCurrent: name === tab ? "page" : null }))),
    session.key && button("Sign out", () => { session.signOut(); location.replace(location.pathname); }, ".quiet"));
  header.querySelectorAll("a, select")[focused]?.focus();
}

function create(value) {
  prompt("A new knowledge base", field("Name", "input", { name: "name", value, pattern: "[^\\/]*[^\\/.][^\\/]*", title: "A name holds no slash" }), "Make it", async ({ name }) => {
    bases.push((await send("PUT", `/kbs/${encodeURIComponent(asName(name))}`)).name);
    history.pushState(null, "", address("documents", { kb: bases.at(-1) }));
    route();
  });
}

function signIn(why) {
  const [key, keep] = [field("API key", "input", { type: "password", pattern: "\\s*[!-~]+\\s*" }), h("input", { type: "checkbox" })];
  const form = h("form.sign-in", h("h1", "Sign in"), key, h("label", keep, " Stay signed in on this device"),
    why && h("p.failed", { role: "alert" }, sentence(why)), h("button.primary", "Sign in"),
    h("small", "Your admin makes keys, with ", h("code", "knowtree tenant key create"), "."));
  form.onsubmit = (event) => {
    event.preventDefault();
    session.signIn(key.control.value.trim(), keep.checked);
    route();
  };
  load(main, async () => form).loaded.then(() => key.control.focus());
}

addEventListener("signed-out", ({ detail }) => {
  session.signOut();
  [bases, session.access, document.body.dataset.needsKey] = [null, null, ""];
  leave();
  signIn(detail);
});
addEventListener("hashchange", route);
acceptDrops();
route();
