// The ask page: a conversation, with each answer's steps as they happen.
import { counted, fill, h } from "../map/dom.js";
import { text } from "../map/text.js";
import { Problem, asName, events, every, get, send } from "./api.js";
import { evidencePath } from "./evidence.js";
import { feedbackOn } from "./feedback.js";
import { action, address, blank, choice, failed, link, remember, sentence } from "./parts.js";

const VERDICTS = { evidence_only: "Here is the evidence, but no conclusion", unknown: "The documents do not say" };

const pathOf = (name) => `~/conversations/${encodeURIComponent(name)}`;

export async function askPage({ conversation }, signal) {
  const [listed, documents] = await Promise.all([every("~/conversations", signal), get("~/documents", { limit: 200 }, signal)]);
  const names = listed.sort((a, b) => b.updated_at.localeCompare(a.updated_at)).map(({ name }) => name);
  if (!names.includes(conversation)) conversation = null;
  const answers = conversation ? await get(pathOf(conversation), {}, signal) : [];
  const thread = h("div.page.thread", { role: "log" });
  const scroll = h("div.scroll", thread);
  const bar = h("div.toolbar");
  const input = h("textarea.grow", { rows: 1, maxLength: 2000, required: true, placeholder: "Ask your documents", ariaLabel: "Question" });
  const within = choice("Look in", [["", "All documents"], ...documents.items.map(({ id, name }) => [id, name])], "", () => {});
  const submit = h("button.primary", "Ask");
  const form = h("form.row.composer", input, submit);

  const drawBar = () => fill(bar,
    choice("Conversation", [["", "New conversation"], ...names.map((name) => [name, name])], conversation, (name) => {
      location.hash = address("ask", { conversation: name });
    }),
    within,
    conversation && action("Delete", async () => {
      await send("DELETE", pathOf(conversation));
      location.hash = address("ask");
    }));

  async function ask(question) {
    const [steps, result] = [h("ol.steps"), h("div", h("p.loading", "Thinking…"))];
    const turn = h("article", text(question, "h2"), steps, result);
    if (!thread.querySelector("article")) fill(thread);
    thread.append(turn);
    scroll.scrollTop = scroll.scrollHeight;
    submit.disabled = true;
    const name = conversation ?? asName(`${new Date().toLocaleString("sv")} ${question}`, 80);
    try {
      const answer = await follow({ question, conversation: name, document: within.value || null }, (step) => steps.append(stepOf(step)), signal);
      if (!conversation) names.unshift((conversation = name));
      remember("ask", { conversation });
      drawBar();
      const whole = turnOf(answer, conversation, answers.push(answer));
      turn.replaceWith(whole);
      whole.scrollIntoView();
    } catch (error) {
      fill(result, failed(error, () => { turn.remove(); ask(question); }));
    }
    submit.disabled = false;
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    if (submit.disabled || !input.value.trim()) return;
    ask(input.value.trim());
    input.value = "";
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return; // in Chinese, Enter also picks a character
    event.preventDefault();
    form.requestSubmit();
  };

  drawBar();
  const invitation = documents.items.length
    ? blank("Ask your documents", h("p", "An answer may take several hops, and cites a sentence for each. A follow-up can lean on what came before."))
    : blank("Nothing to ask about yet", link("Add documents", "documents", {}, ".button"));
  fill(thread, answers.length ? answers.map((answer, n) => turnOf(answer, conversation, n + 1)) : invitation);
  const page = h("div.ask", bar, scroll, form);
  page.addEventListener("shown", () => {
    thread.querySelector("article:last-child")?.scrollIntoView();
    input.focus();
  });
  return page;
}

async function follow(json, onStep, signal) {
  for await (const { step, answer, problem } of events("POST", "~/ask/stream", { json, signal })) {
    if (problem) throw new Problem(problem);
    if (answer) return answer;
    onStep(step);
  }
  throw new Error("the server stopped before it had answered");
}

function stepOf({ stage, detail, seconds, tokens }) {
  return h("li", h("b", stage), h("span.grow", detail), h("small", `${seconds.toFixed(1)} s`, tokens > 0 && `, ${counted(tokens, "token")}`));
}

function turnOf(answer, conversation, number) {
  const seconds = answer.steps.reduce((sum, step) => sum + step.seconds, 0);
  return h("article",
    text(answer.question, "h2"),
    answer.understood_as && h("p", h("small", "Understood as: ", text(answer.understood_as))),
    h("details", h("summary", `${counted(answer.steps.length, "step")}, ${seconds.toFixed(1)} s`), h("ol.steps", answer.steps.map(stepOf))),
    answer.answer ? text(answer.answer, "p.reply") : h("p.reply.open", h("b", `${VERDICTS[answer.status]}. `), answer.reason && sentence(answer.reason)),
    answer.citations.length > 0 && evidencePath(answer),
    feedbackOn(answer, conversation, number));
}
