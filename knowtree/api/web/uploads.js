// Files on their way to the server. They go on while the user is at another page.
import { h } from "../map/dom.js";
import { asName, get, session, start } from "./api.js";
import { address } from "./parts.js";

const MOST_BYTES = 100 * 2 ** 20;
const AT_ONCE = 3;
const NOT_DOCUMENTS = /^(\.|~\$|__MACOSX$|Thumbs\.db$|desktop\.ini$)/;

/** Those that wait, are being sent, or have `faults`. One that `isNamesake` waits to be told whether to `replace`. */
export const uploads = new Set();
/** By knowledge base and name, so that one that turns out to be locked can be sent again with its password. */
export const sent = new Map();
let sending = 0;

const changed = () => dispatchEvent(new Event("uploads"));

export function upload(file, how = {}) {
  uploads.add({ isDeck: /\.(apkg|colpkg)$/i.test(file.name), kb: session.kb, ...how, file, name: asName(how.name ?? file.name) });
  if (sending < AT_ONCE) sendAll();
  changed();
}

export function resend(one, how) {
  uploads.delete(one);
  upload(one.file, { ...one, isStarted: false, isNamesake: false, faults: null, ...how });
}

export function dismiss(one) {
  uploads.delete(one);
  changed();
}

async function sendAll() {
  sending += 1;
  for (const one of uploads) { // a set's iterator also comes to what is added meanwhile
    if (one.isStarted) continue;
    one.isStarted = true;
    one.faults = await sendOne(one).catch((error) => [error.message]);
    if (!one.faults.length && !one.isNamesake) uploads.delete(one);
    changed();
  }
  sending -= 1;
}

async function sendOne(one) {
  if (one.file.size > MOST_BYTES) return ["it is larger than 100 MB"];
  const path = `/kbs/${encodeURIComponent(one.kb)}/documents`;
  // A browser does not say where a file is from, so only the user knows whether it is the same document.
  one.isNamesake = one.replace === undefined && (await get(path, { name: one.name })).items.length > 0;
  if (one.isNamesake) return [];
  const { receipts, refused } = await start("POST", path, {
    query: { name: one.name, replace: one.replace ?? false, filename: asName(one.file.name), format: one.isDeck ? "deck" : null },
    headers: { "Content-Type": "application/octet-stream", ...(one.password && { "Document-Password": encodeURIComponent(one.password) }) },
    body: one.file,
  });
  for (const { name } of receipts) sent.set(`${one.kb}/${name}`, one.file);
  one.isStored = receipts.length > 0;
  dispatchEvent(new CustomEvent("uploaded", { detail: receipts }));
  return refused.map(({ cause }) => cause);
}

export function chooseFiles(properties, how) {
  const input = h("input", { type: "file", ...properties });
  input.onchange = () => [...input.files].forEach((file) => upload(file, how));
  input.click();
}

export function acceptDrops() {
  const isOurs = (event) => event.dataTransfer.types.includes("Files") && session.access && session.mayWrite;
  addEventListener("dragover", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    for (const item of event.dataTransfer.items) {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) uploadFolder(entry, session.kb);
      else if (item.kind === "file") upload(item.getAsFile());
    }
    location.hash = address("documents");
  });
  addEventListener("beforeunload", (event) => sending && event.preventDefault());
}

/** As `knowtree add` names them: by their paths from the folder's own name on. */
async function uploadFolder(folder, kb) {
  const reader = folder.createReader();
  for (let entries; (entries = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    for (const entry of entries.filter(({ name }) => !NOT_DOCUMENTS.test(name))) {
      if (entry.isDirectory) await uploadFolder(entry, kb);
      else upload(await new Promise((...ends) => entry.file(...ends)), { kb, name: entry.fullPath.slice(1) });
    }
  }
}
