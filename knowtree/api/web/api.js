// Requests to the public API. The key goes in a header and never in a cookie, so no other site can use it.

const KEY = "knowtree-key";
const IDLE_SECONDS = 10; // between two looks at a knowledge base in which nothing is going on

export const session = {
  kb: "",
  access: null,
  get key() { return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY); },
  get mayWrite() { return this.access.role !== "reader"; },
  signIn(key, remember) { (remember ? localStorage : sessionStorage).setItem(KEY, key); },
  signOut() { for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY); },
};

export class Problem extends Error {
  constructor({ error, detail }) {
    super(detail);
    this.code = error;
  }
}

/** A path that begins with ~ is under the knowledge base that is open. */
export async function request(method, path, { query = {}, json, body, headers = {}, signal } = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined && value !== null));
  const url = `v1${path.replace(/^~/, () => `/kbs/${encodeURIComponent(session.kb)}`)}?${given}`;
  if (session.key) headers.Authorization = `Bearer ${session.key}`;
  if (json) [body, headers["Content-Type"]] = [JSON.stringify(json), "application/json"];
  for (;;) {
    const response = await fetch(url, { method, body, headers, signal }).catch((error) => {
      throw signal?.aborted ? error : new Problem({ error: "unavailable", detail: "the server does not answer" });
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => ({ detail: `the server answered ${response.status} ${response.statusText}` }));
    if (problem.error === "bad_key") dispatchEvent(new CustomEvent("signed-out", { detail: session.key && problem.detail }));
    if (problem.error !== "rate_limited") throw new Problem(problem);
    await pause(Number(response.headers.get("Retry-After")));
  }
}

export const send = async (...how) => (await request(...how)).json();
export const get = (path, query, signal) => send("GET", path, { query, signal });

/** The items of every page of a list. */
export async function every(path, signal) {
  const items = [];
  for (let after; after !== null; ) {
    const page = await get(path, { after, limit: 1000 }, signal);
    items.push(...page.items);
    after = page.next;
  }
  return items;
}

/** Server-sent events. EventSource could send neither the key nor a body. */
export async function* events(...how) {
  const reader = (await request(...how)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

/** Tell the listener of the knowledge base's work as it goes on, or of a Problem, until the signal ends that. */
export async function watch(listener, signal) {
  while (!signal.aborted) {
    let [isIdle, isStirred] = [true, false];
    const stirred = new Promise((resolve) => addEventListener("work", () => resolve((isStirred = true)), { once: true, signal }));
    try {
      for await (const activity of document.hidden ? [] : events("GET", "~/progress", { signal })) {
        isIdle = activity.finished || activity.stopped;
        listener(activity);
      }
    } catch (error) {
      isIdle = true;
      if (!signal.aborted) listener(error);
    }
    if (isIdle && !isStirred) await Promise.race([stirred, pause(IDLE_SECONDS)]);
  }
}

/** A request that starts work, of which watchers should hear at once. */
export async function start(...how) {
  const accepted = await send(...how);
  dispatchEvent(new Event("work"));
  return accepted;
}

/** Text as the server takes a name: composed, on one line, and with nothing unprintable. */
export const asName = (source, most = 300) => [...source.replace(/[\s\p{C}]+/gu, " ").normalize("NFC").trim()].slice(0, most).join("").trim();

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
