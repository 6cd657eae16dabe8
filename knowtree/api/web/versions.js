// One document's versions: what each changed in its cards, and going back to one.
import { button, counted, figure, fill, h } from "../map/dom.js";
import { text, wording } from "../map/text.js";
import { get, session, start, watch } from "./api.js";
import { action, attempt, choice, link, load, someOf, when } from "./parts.js";
import { showSource } from "./source.js";
import { chooseFiles, uploads } from "./uploads.js";

export async function versionsPage({ document }, signal) {
  const { name, title } = await get(`~/documents/${encodeURIComponent(document)}`, {}, signal);
  const [list, chooser, difference, faults] = [h("ul.list.versions"), h("div.row"), h("div"), h("p.failed", { role: "alert" })];
  let known, compared, isDeck;

  async function refresh() {
    const versions = await get("~/versions", { document }, signal);
    if (known === (known = JSON.stringify(versions))) return;
    isDeck = versions.at(-1).format === "deck";
    fill(list, versions.toReversed().map(row));
    const done = versions.filter(({ status }) => ["ready", "partial"].includes(status)).map(({ number }) => number);
    if (compared !== (compared = done.join())) compare(done, done.at(-2), done.at(-1));
  }

  const row = (one) => h("li.row",
    h("div.grow",
      h("b", `Version ${one.number}`), " ", h(`span.status.${one.status}`, one.status), " ", one.shown && h("span.status.shown", "shown"),
      h("small.facts", `${when(one.created_at)} · ${counted(one.cards, "card")}`)),
    session.mayWrite && !one.wanted && one.status !== "failed" &&
      action(`Roll back to version ${one.number}`, () => start("POST", "~/rollback", { query: { document, version: one.number } })));

  function compare(done, old, now) {
    const options = done.map((number) => [number, `Version ${number}`]);
    fill(chooser, old && [
      h("h2.grow", "What changed"),
      h("div.row",
        choice("From", options, old, (value) => differ((old = Number(value)), now)), "→",
        choice("To", options, now, (value) => differ(old, (now = Number(value))))),
    ]);
    if (old) differ(old, now);
    else fill(difference, h("p", h("small", "Once there is a second version, the cards that it changed are listed here.")));
  }

  const differ = (old, now) => load(difference, async () => diffOf(await get("~/diff", { document, old, new: now }, signal), document));

  await refresh();
  watch((activity) => activity instanceof Error || attempt(refresh), signal);
  addEventListener("uploads", () => fill(faults, [...uploads].findLast((one) => one.name === name)?.faults?.join("; ")), { signal });
  return h("div.scroll", h("div.page",
    link("← Documents", "documents"),
    h("div.row", h("div.grow", text(title, "h1"), h("small", name)), session.mayWrite && button("Upload a new version", () => chooseFiles({}, { name, isDeck, replace: true }), ".primary")),
    faults, list, chooser, difference));
}

function diffOf(diff, document) {
  const card = (one, version, selector) => h(`div.change${selector}`,
    h("div.grow", wording(one)),
    button(`in version ${version}`, () => showSource({ ...one, document, version }), ".in-page"));
  const group = (title, items, draw) => items.length > 0 && [h("h3", title), someOf(items, (some) => h("ul.list.diff", some.map((one) => h("li", draw(one)))))];
  const counts = ["changed", "added", "gone"].map((kind) => `${figure(diff[kind].length)} ${kind}`);
  return [
    h("p", `${counts.join(", ")}, ${figure(diff.unchanged)} unchanged.`),
    group("Changed", diff.changed, (one) => [card(one.old, diff.old, ".gone"), card(one.new, diff.new, ".added")]),
    group("Added", diff.added, (one) => card(one, diff.new, ".added")),
    group("Gone", diff.gone, (one) => card(one, diff.old, ".gone")),
  ];
}
