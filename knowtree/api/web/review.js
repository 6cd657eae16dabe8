// The review page. Space shows the answer, and 1 to 4 grade it.
import { button, counted, figure, fill, h, shortcuts } from "../map/dom.js";
import { placeOf, quoteOf } from "../map/panel.js";
import { text, wording } from "../map/text.js";
import { every, get, send, session } from "./api.js";
import { edit, reword } from "./edits.js";
import { address, attempt, blank, choice, link, when } from "./parts.js";
import { showSource } from "./source.js";

const NEW_AT_A_TIME = 20;
const UNITS = [["y", 365 * 86400], ["mo", 30 * 86400], ["d", 86400], ["h", 3600], ["min", 60]];

export async function reviewPage({ document, topic }, signal) {
  const [counts, desk, help] = [h("span.counts", { role: "status" }), h("div.desk", { tabIndex: -1 }), h("div.row.help")];
  const graded = [];
  let [lesson, allowed, isShown, isBusy, timer] = [null, NEW_AT_A_TIME, false, false, 0];

  async function next() {
    const isRoom = graded.filter((card) => !card.reviews).length < allowed;
    lesson = await get("~/lesson", { document, topic, new: isRoom }, signal);
    fill(counts, h("b.due", `${figure(lesson.due)} due`), h("b.learning", `${figure(lesson.new)} new`), h("b.known", `${figure(lesson.later)} for later`));
    draw(false);
    clearTimeout(timer);
    const wait = !lesson.card && lesson.next_due && new Date(lesson.next_due) - Date.now();
    if (wait && wait < 3_600_000) timer = setTimeout(() => signal.aborted || once(next), Math.max(wait, 0) + 1000);
  }

  /** A key that is pressed twice must not grade a card that has not been seen. */
  async function once(work) {
    if (isBusy) return;
    isBusy = true;
    await attempt(work);
    isBusy = false;
  }

  const grade = (given) => isShown && once(async () => {
    const { card } = lesson;
    await send("POST", `~/reviews/${card.id}`, { json: { grade: given, reviews: card.reviews } });
    if (graded.at(-1) !== card) graded.push(card);
    await next();
  });

  const undo = () => graded.length && once(async () => {
    const card = graded.at(-1);
    await send("DELETE", `~/reviews/${card.id}`, { query: { reviews: card.reviews + 1 } });
    graded.pop();
    await next();
  });

  const withCard = (work) => () => lesson.card && work(lesson.card);
  const keys = [
    ["u", "Undo", undo],
    ["s", "Source", withCard((card) => showSource(card.source))],
    ["m", "On the map", withCard((card) => { location.hash = address("map", { card: card.id, document: card.source.document }); })],
    ...(session.mayWrite ? [
      ["e", "Edit", withCard((card) => reword(card, next))],
      ["h", "Hide", withCard((card) => once(() => edit({ kind: "hide", target: card.id }, "The card is hidden.", next)))],
    ] : []),
  ];
  const keyed = (key, label, work, selector) => button([h("kbd", key), " ", label], work, selector);

  function draw(reveal) {
    const { card } = lesson;
    const hadFocus = desk.contains(window.document.activeElement) || help.contains(window.document.activeElement);
    isShown = reveal && Boolean(card);
    const choices = card && Object.entries(card.intervals).map(([given, seconds], n) =>
      keyed(n + 1, [given[0].toUpperCase() + given.slice(1), h("small", span(seconds))], () => grade(given), `.${given}`));
    fill(desk, card
      ? [faceOf(card, isShown), h("div.grades", isShown ? choices : keyed("Space", "Show the answer", () => draw(true), ".primary"))]
      : finished(lesson, graded.length, () => { allowed += NEW_AT_A_TIME; once(next); }));
    fill(help, keys.filter(([key]) => (key === "u" ? graded.length : card)).map((one) => keyed(...one, ".quiet")));
    if (hadFocus) desk.focus();
  }

  const onwards = () => (isShown ? grade("good") : lesson.card && draw(true));
  shortcuts({
    " ": onwards,
    Enter: onwards,
    ...Object.fromEntries(["again", "hard", "good", "easy"].map((given, n) => [n + 1, () => grade(given)])),
    ...Object.fromEntries(keys.map(([key, , work]) => [key, work])),
  }, signal);

  const [scopes] = await Promise.all([scopeChoices(document, topic, signal), next()]);
  const page = h("div.scroll", h("div.page.review", h("div.row", scopes, h("span.grow"), counts), desk, help));
  page.addEventListener("shown", () => desk.focus());
  return page;
}

async function scopeChoices(document, topic, signal) {
  const documents = document || topic ? (await get("~/map", {}, signal)).documents : await every("~/documents", signal);
  const topics = documents.filter(({ id }) => (document ? id === document : topic)).flatMap((one) => one.topics);
  const go = (query) => { location.hash = address("review", query); };
  return [
    choice("Document", [["", "All documents"], ...documents.map(({ id, name }) => [id, name])], document, (id) => go({ document: id })),
    topics.length > 0 && choice("Topic", [["", "All topics"], ...new Map(topics.map(({ id, name }) => [id, name]))], topic, (id) => go({ document, topic: id })),
  ];
}

function faceOf(card, isShown) {
  const { was, source } = card;
  return h("div.face", { ariaLive: "polite" },
    h("div.row", h("small.grow", card.name, " › ", text(card.topic)), was ? h("span.status.partial", "changed") : !card.reviews && h("span.status.working", "new")),
    h("p.lead", isShown ? wording(card) : text(card.question, "span.wording")),
    was && h("div.was", isShown ? [h("small", "When you last saw it, it said:"), h("div", wording(was))] : h("small", "This card has changed since you last saw it.")),
    isShown && quoteOf(source.quote, button(placeOf(card.name, source.page), () => showSource(source), ".in-page")));
}

function finished(lesson, done, more) {
  if (!lesson.new && !lesson.later) return blank("No cards to review", link("Add documents", "documents", {}, ".button"));
  return blank("Nothing more is due",
    h("p", done > 0 && `You gave ${counted(done, "grade")}. `, lesson.next_due && `The next card comes back on ${when(lesson.next_due)}.`),
    lesson.new > 0 && button(`Learn ${counted(Math.min(lesson.new, NEW_AT_A_TIME), "more card")}`, more, ".primary"));
}

function span(seconds) {
  const [unit, size] = UNITS.find(([, one]) => seconds >= one) ?? UNITS.at(-1);
  return `${Math.round(seconds / size)} ${unit}`;
}
