// Have the server typeset the texts that come into sight, many in one request.
import { typeset } from "../map/text.js";
import { pause, send } from "./api.js";

const MOST_CHARACTERS = 20_000; // of one request, which keeps it under the server's limit
const MOST_TEXTS = 500;

const asked = new Map();
let batch = null;

function nextBatch() {
  const made = { texts: [], characters: 0 };
  made.done = pause(0).then(async () => {
    if (batch === made) batch = null;
    // If it fails they stay as written, and are asked for again when they are next drawn.
    const found = await send("POST", "/typeset", { json: { texts: made.texts } }).catch(() => []);
    found.forEach((rich, n) => typeset.known.set(made.texts[n], rich));
    for (const source of made.texts) asked.delete(source);
  });
  return made;
}

typeset.fetch = (texts) => Promise.all(texts.map((source) => {
  if (!asked.has(source)) {
    if (!batch || batch.characters + source.length > MOST_CHARACTERS || batch.texts.length === MOST_TEXTS) batch = nextBatch();
    batch.texts.push(source);
    batch.characters += source.length;
    asked.set(source, batch.done);
  }
  return asked.get(source);
}));
