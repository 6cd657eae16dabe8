// Changes by hand. Each can be taken back: at once, or later from their list.
import { h } from "../map/dom.js";
import { text } from "../map/text.js";
import { every, send, session } from "./api.js";
import { action, blank, dialog, field, load, prompt, someOf, toast, when } from "./parts.js";

const DONE = {
  reword: "Reworded", hide: "Hidden", move: "Moved", merge: "Merged", split: "Split", rename: "Renamed", alias: "Alias", strike: "Struck",
};

const undo = (number, then) => action("Undo", async () => {
  await send("DELETE", `~/edits/${number}`);
  await then();
});

/** `refresh` is called after the edit, and again if it is undone. */
export async function edit(correction, message, refresh = () => {}) {
  const { number } = await send("POST", "~/edits", { json: correction });
  await refresh();
  toast(message, undo(number, refresh));
}

export function reword(card, refresh) {
  const side = (label, name) => field(label, "textarea", { name, value: card[name], rows: 3, maxLength: 10_000 });
  const hint = h("small", "____ marks a blank, and $…$ a formula. The card keeps its quote and its reviews.");
  prompt("Edit the card", [side("Question", "question"), side("Answer", "answer"), hint], "Save", async (typed) => {
    const changed = Object.entries(typed).map(([name, value]) => [name, value.replaceAll("\r\n", "\n")]).filter(([name, value]) => value !== card[name]);
    if (changed.length) await edit({ kind: "reword", target: card.id, ...Object.fromEntries(changed) }, "Saved.", refresh);
  });
}

export function showEdits(refresh) {
  const body = h("div.body");
  const row = (one) => h("li.row",
    h("div.grow", h("small", `${DONE[one.kind]}, ${when(one.created_at)}`), h("div", text(one.subject), one.result && [" → ", text(one.result)])),
    session.mayWrite && undo(one.number, async () => { list(); await refresh(); }));
  const list = () => load(body, async () => {
    const found = (await every("~/edits")).reverse();
    return found.length ? someOf(found, (some) => h("ul.list", some.map(row))) : blank("No edits", h("p", "Open a card to edit, move, hide or split it."));
  });
  dialog("Changes by hand", list());
}
