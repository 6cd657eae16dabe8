// The documents page: add, follow, mend, remove and export.
import { button, counted, figure, fill, h } from "../map/dom.js";
import { text } from "../map/text.js";
import { every, get, pause, request, session, start, watch } from "./api.js";
import { STAGES, action, attempt, blank, choice, dialog, field, link, prompt, sentence, someOf, toast } from "./parts.js";
import { chooseFiles, dismiss, resend, sent, upload, uploads } from "./uploads.js";

const PAGE = 50;
const MOST_FAULTS = 5;
const STATES = [["", "All"], ["working", "Working"], ["failed", "Failed"], ["partial", "Partial"], ["ready", "Ready"]];
const EXPORTS = [
  ["apkg", "apkg", "Anki deck", "Importing it again updates its notes and keeps their scheduling."],
  ["html", "html", "Mind map", "One file that works offline."],
  ["csv", "csv", "CSV", "A row for each card."],
  ["markdown", "md", "Markdown", "Cards with their quotes and links."],
  ["json", "json", "JSON", "For programs."],
  ["graphml", "graphml", "GraphML", "Entities and triples, for Neo4j."],
];

export async function documentsPage(_, signal) {
  const [activity, outgoing, list, removed] = [h("div.activity", { role: "status" }), h("div"), h("ul.list.documents"), h("div")];
  const [totals, below] = [h("small.grow"), h("div")];
  const rows = new Map();
  const view = { status: null, cursors: [null] };

  async function refresh() {
    const query = { status: view.status, after: view.cursors.at(-1), limit: PAGE, recent: true };
    const [page, summary, gone] = await Promise.all([get("~/documents", query, signal), get("~", {}, signal), every("~/removed", signal)]);
    totals.textContent = `${counted(summary.documents, "document")} · ${counted(summary.cards, "card")}`;
    redraw(list, rows, page.items);
    const turn = (label, change) => action(label, () => { change(); return refresh(); });
    changeIf(below, [page.next, view, page.items.length, summary.failures], () => [
      !page.items.length && blank(summary.documents ? "No document matches" : "No documents yet"),
      summary.failures.length > 0 && h("div.row", faults(summary.failures.map(({ error }) => `Linking again failed: ${error}`)), retry()),
      h("div.row.pager", view.cursors.length > 1 && turn("Previous", () => view.cursors.pop()), page.next && turn("Next", () => view.cursors.push(page.next))),
    ]);
    changeIf(removed, gone, () => gone.length > 0 && [h("h2", "Removed"), someOf(gone, (some) => h("ul.list.removed", some.map(removedRow)))]);
  }

  const drawUploads = () => fill(outgoing, uploadRows([...uploads].filter((one) => one.kb === session.kb)));
  const soon = throttled(refresh);
  addEventListener("uploads", drawUploads, { signal });
  addEventListener("work", soon, { signal });
  addEventListener("uploaded", ({ detail: [first, second] }) => first && !second && first.action !== "added" && toast(
    first.action === "updated" ? `${first.name} has a new version. The one before is kept.` : `${first.name} is here already.`,
  ), { signal });
  await refresh();
  drawUploads();
  watch((now) => {
    fill(activity, activityOf(now));
    if (!(now instanceof Error)) soon();
  }, signal);

  const filter = choice("Show", STATES, "", (status) => { Object.assign(view, { status: status || null, cursors: [null] }); attempt(refresh); });
  return h("div.scroll", h("div.page",
    h("div.row", h("h1", "Documents"), totals, filter, button("Export…", showExports)),
    session.mayWrite && dropZone(), outgoing, activity, list, below, removed));
}

/** Calls during a run come to one more run, a moment after it. */
function throttled(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted; await pause(0.5)) {
      isWanted = false;
      await attempt(work);
    }
    isRunning = false;
  };
}

/** What has not changed is left alone, and so keeps the focus. */
function changeIf(element, state, build) {
  const now = JSON.stringify(state);
  const focused = element.contains(document.activeElement) && document.activeElement.textContent;
  if (element.state === now) return element;
  fill(Object.assign(element, { state: now }), build());
  if (focused) [...element.querySelectorAll("a, button")].find((one) => one.textContent === focused)?.focus();
  return element;
}

function redraw(list, rows, documents) {
  for (const id of rows.keys()) if (!documents.some((one) => one.id === id)) rows.delete(id);
  for (const one of documents) rows.set(one.id, changeIf(rows.get(one.id) ?? h("li"), one, () => documentRow(one)));
  const wanted = documents.map((one) => rows.get(one.id));
  for (const row of [...list.children]) if (!wanted.includes(row)) row.remove();
  wanted.forEach((row, n) => list.children[n] === row || list.insertBefore(row, list.children[n] ?? null));
}

function dropZone() {
  return h("div.drop",
    h("p", "Drop files or folders here: PDFs, scans, Office files, books, web pages and notes."),
    h("div.row",
      button("Add documents", () => chooseFiles({ multiple: true }), ".primary"),
      button("Import cards", () => chooseFiles({ multiple: true, accept: ".apkg,.colpkg,.csv,.tsv,.txt,.jsonl" }, { isDeck: true }))),
    h("small", "Cards that you already have can come from Anki, CSV or TSV."));
}

function activityOf(now) {
  if (now instanceof Error) return h("p.failed", "The server does not answer. Trying again…");
  const waits = [now.stopped, ...Object.values(now.notes)].filter(Boolean);
  return !now.finished && [stagesOf(now.jobs), [...new Set(waits)].map((why) => h("p.due", `Waiting: ${why}`))];
}

function stagesOf(jobs) {
  const first = Object.keys(STAGES).findIndex((stage) => jobs[stage]);
  return h("ol.stages", Object.entries(STAGES).map(([stage, label], n) =>
    h(`li.${jobs[stage] ? "busy" : n < first ? "passed" : "ahead"}`, label, jobs[stage] && h("b", ` ${figure(jobs[stage])} left`))));
}

function uploadRows(all) {
  const [left, namesakes] = [all.filter((one) => !one.faults).length, all.filter((one) => one.isNamesake)];
  const choices = (some) => [
    button("New version", () => some.forEach((one) => resend(one, { replace: true }))),
    button("Keep both", () => some.forEach((one) => resend(one, { replace: false }))),
    button("Dismiss", () => some.forEach(dismiss)),
  ];
  const row = (one) => (one.isNamesake
    ? h("li.row", h("div.grow", h("b", one.name), h("small.facts", "A document with this name is here already.")), choices([one]))
    : h("li",
      h("div.row", h("b.grow", one.name), h("span.status.failed", one.isStored ? "added in part" : "not added"),
        !one.isStored && button("Try again", () => resend(one)), button("Dismiss", () => dismiss(one))),
      faults(one.faults)));
  return [
    left > 0 && h("p.loading", { role: "status" }, `Sending ${counted(left, "file")}…`),
    namesakes.length > 1 && h("div.row", h("b.grow", `For all ${namesakes.length} whose names are here already:`), choices(namesakes)),
    someOf(all.filter((one) => one.faults), (some) => h("ul.list.refused", some.map(row))),
  ];
}

function faults(causes) {
  const more = causes.length - MOST_FAULTS;
  return causes.length > 0 && h("ul.faults", causes.slice(0, MOST_FAULTS).map((cause) => h("li", sentence(cause))), more > 0 && h("li", `And ${more} more.`));
}

const retry = () => session.mayWrite && action("Retry", () => start("POST", "~/retry"));

function documentRow(one) {
  const query = { document: one.id };
  const isLocked = one.failures.some(({ error }) => error.includes("--password"));
  const causes = one.failures.map(({ stage, where, error }) => `${[STAGES[stage], where].filter(Boolean).join(", ")}: ${error.replace(/; give it with --password/, "")}`);
  const facts = [
    one.name,
    one.shown_version && one.shown_version !== one.version ? `version ${one.version} (${one.shown_version} is shown)` : `version ${one.version}`,
    one.shown_version && counted(one.cards, "card"),
    one.merged > 0 && `${figure(one.merged)} merged`,
    one.conflicts > 0 && `${figure(one.conflicts)} in conflict`,
  ];
  return [
    h("div.row",
      h("div.grow",
        one.shown_version ? link(text(one.title), "map", query, ".title") : text(one.title, "b"), " ", h(`span.status.${one.status}`, one.status),
        h("small.facts", facts.filter(Boolean).join(" · "))),
      h("div.row",
        isLocked ? session.mayWrite && button("Unlock", () => unlock(one)) : one.failures.length > 0 && retry(),
        session.mayWrite && one.status === "working" && action("Cancel", () => start("POST", "~/cancel", { query })),
        link("Versions", "versions", query, ".button"),
        session.mayWrite && action("Remove", () => remove(one)))),
    one.status === "working" && stagesOf(one.jobs),
    faults([...causes, ...one.unread]),
  ];
}

async function remove({ id, name }) {
  await start("DELETE", `~/documents/${id}`);
  toast(`${name} is removed.`, action("Undo", () => restore(id)));
}

const restore = (document) => start("POST", "~/restore", { query: { document } });

function unlock({ name }) {
  prompt(`Unlock ${name}`, [field("Password", "input", { name: "password", type: "password" }), h("small", "It is not kept.")], "Unlock", ({ password }) => {
    const file = sent.get(`${session.kb}/${name}`);
    if (file) upload(file, { name, password, replace: true });
    else chooseFiles({}, { name, password, replace: true });
  });
}

function removedRow({ id, name, title }) {
  const warning = h("p", "Every version goes for good, with its cards, their reviews and edits, and the conversations that drew on it.");
  return h("li.row",
    h("div.grow", text(title), h("small.facts", name)),
    session.mayWrite && h("div.row",
      action("Restore", () => restore(id)),
      button("Erase…", () => prompt(`Erase ${name}?`, warning, "Erase", () => start("POST", "~/purge", { query: { document: id } })), ".conflict")));
}

function showExports() {
  const download = async (format, suffix) => {
    const href = URL.createObjectURL(await (await request("GET", "~/export", { query: { format } })).blob());
    h("a", { href, download: `${session.kb}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    shown.close();
  };
  const row = ([format, suffix, label, note]) => h("li.row", action(label, () => download(format, suffix), ".format"), h("small.grow", note));
  const shown = dialog("Export", h("div.body", h("ul.list", EXPORTS.map(row))));
}
