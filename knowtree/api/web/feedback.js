// Say whether an answer helped. For a wrong one, a writer can mend the graph that led to it.
import { button, fill, h } from "../map/dom.js";
import { asName, send, session } from "./api.js";
import { edit } from "./edits.js";
import { action, field, prompt } from "./parts.js";

export function feedbackOn(answer, conversation, number) {
  const said = h("small.grow");
  const rate = async (helpful, correction) => show((await send("PUT", "~/feedback", { json: { conversation, answer: number, helpful, correction } })).feedback);
  const [good, bad] = [action("Helpful", () => rate(true)), button("Wrong…", () => correct(answer, rate))];

  function show(feedback) {
    [good.ariaPressed, bad.ariaPressed] = [feedback?.helpful === true, feedback?.helpful === false];
    fill(said, feedback?.correction && `You said: ${feedback.correction}`);
  }

  show(answer.feedback);
  return h("div.row.feedback", good, bad, said);
}

function correct({ facts }, rate) {
  const optional = (label, name, more) => field(label, "input", { name, required: false, maxLength: 300, ...more });
  const strikes = facts.map((fact) => h("label",
    h("input", { type: "checkbox", name: fact.id }), ` ${fact.subject} → ${fact.relation.replaceAll("_", " ")} → ${fact.object}`));
  const fields = [
    optional("What should it have said?", "correction", { maxLength: 2000 }),
    session.mayWrite && strikes.length > 0 && h("fieldset", h("legend", "Strike the triples that are wrong"), strikes),
    session.mayWrite && h("fieldset", h("legend", "Did it miss a name?"), optional("What the documents call it", "entity"), optional("What you called it", "alias")),
  ];
  const made = new Set(); // a form that failed half-way is sent again
  prompt("What was wrong?", fields, "Send", async (typed) => {
    const [entity, alias] = [typed.entity, typed.alias].map((name) => asName(name ?? ""));
    if (!entity !== !alias) throw new Error("give both names, or neither");
    await rate(false, typed.correction.trim() || null);
    const edits = [
      ...facts.filter(({ id }) => typed[id]).map(({ id }) => ({ kind: "strike", target: id })),
      ...(alias ? [{ kind: "alias", target: entity, to: alias }] : []),
    ];
    for (const one of edits.filter(({ target }) => !made.has(target))) {
      await edit(one, "The graph is mended. Ask again to see what that changes.");
      made.add(one.target);
    }
  });
}
