// The usage page: tokens, cost and latency by day, stage and document, against the quota.
import { figure, h } from "../map/dom.js";
import { every, get, session } from "./api.js";
import { barChart } from "./chart.js";
import { STAGES, blank, choice, link, load, someOf, table } from "./parts.js";

const SPENDERS = { extract: STAGES.extract, judge: STAGES.judge, answer: "Answering" };
const PERIODS = [7, 30, 90, 365].map((days) => [days, `Last ${days} days`]);

const sum = (items, of) => items.reduce((total, one) => total + of(one), 0);
const tokensOf = (stages) => sum(stages, (one) => one.prompt_tokens + one.output_tokens);
const callsOf = (stages) => sum(stages, (one) => one.model_calls);
const costOf = (stages) => sum(stages, (one) => one.cost);
const latencyOf = (stages) => sum(stages, (one) => one.seconds) / (callsOf(stages) || 1);
const money = (cost) => cost.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: cost < 1 ? 4 : 2 });
const time = (seconds) => (seconds < 1 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toFixed(1)} s`);
const short = (count) => count.toLocaleString("en", { notation: "compact" });

export async function usagePage(_, signal) {
  const seesQuota = session.access.role === "admin" && !session.access.kbs;
  const [usage, documents, tenant] = await Promise.all([get("~/usage", {}, signal), every("~/usage/documents", signal), seesQuota && get("/tenant", {}, signal)]);
  if (!documents.length && !usage.model_calls) return blank("Nothing has been used yet", link("Add documents", "documents", {}, ".button"));
  const charts = h("div.charts");
  const draw = (days) => load(charts, async () => chartsOf(await get("~/usage/days", { days, offset: -new Date().getTimezoneOffset() }, signal), usage));
  await draw(30).loaded;
  const tile = (label, value) => h("div.tile", h("small", label), h("b", value));
  const paid = usage.model_calls > 0;
  documents.sort((a, b) => b.cost - a.cost || tokensOf(b.stages) - tokensOf(a.stages) || b.source_tokens - a.source_tokens);
  const byStage = (one) => ["extract", "judge"].map((stage) => figure(tokensOf(one.stages.filter((spent) => spent.stage === stage))));
  return h("div.scroll", h("div.page.usage",
    h("div.row", h("h1.grow", "Usage"), choice("Period", PERIODS, 30, draw)),
    h("div.tiles",
      tile("Tokens read, in all", figure(usage.source_tokens)), tile("Model tokens", figure(tokensOf(usage.stages))),
      tile("Cost", money(usage.cost)), tile("Time per call", paid ? time(latencyOf(usage.stages)) : "–")),
    !paid && h("p", h("small", "No chat model has been called. The built-in models cost nothing, and count towards no quota.")),
    quotaOf(tenant),
    charts,
    paid && [h("h2", "By stage"), table(
      ["Stage", "Calls", "Bad replies", "Prompt tokens", "Output tokens", "Time per call", "Cost"],
      usage.stages.map((one) => [
        [SPENDERS[one.stage], h("small.facts", one.model)],
        ...[one.model_calls, one.bad_replies, one.prompt_tokens, one.output_tokens].map(figure), time(latencyOf([one])), money(one.cost),
      ]))],
    h("h2", "By document"),
    someOf(documents, (some) => table(
      ["Document", "Tokens read", ...(paid ? [SPENDERS.extract, SPENDERS.judge, "Time per call", "Cost"] : [])],
      some.map((one) => [one.name, figure(one.source_tokens), ...(paid ? [...byStage(one), time(latencyOf(one.stages)), money(one.cost)] : [])])))));
}

function quotaOf(tenant) {
  if (!tenant) return h("p", h("small", "The quota covers every knowledge base, so only an admin's key shows it."));
  const [spent, quota] = [tenant.tokens_this_month, tenant.caps.monthly_tokens];
  if (quota === null) return spent > 0 && h("p", h("small", `${figure(spent)} model tokens this month, in all knowledge bases. There is no quota.`));
  return h("label.quota",
    `${figure(spent)} of this month's ${figure(quota)} tokens are spent, in all knowledge bases.`, spent >= quota && h("b.conflict", " Work that needs a model waits."),
    h("meter", { max: quota || 1, value: spent, low: 0.8 * quota, high: 0.95 * quota, optimum: 0 }));
}

function chartsOf(days, usage) {
  const labels = days.map(({ day }) => new Date(`${day}T12:00`).toLocaleDateString("en-GB", { day: "numeric", month: "short" }));
  const byStage = (measure) => Object.entries(SPENDERS).map(([stage, name]) =>
    ({ name, values: days.map((day) => measure(day.stages.filter((one) => one.stage === stage))) }));
  return [
    barChart("Tokens read", labels, [{ name: "Documents", values: days.map((day) => day.source_tokens) }], short),
    usage.model_calls > 0 && [
      barChart("Model tokens", labels, byStage(tokensOf), short),
      barChart("Cost", labels, byStage(costOf), money),
      barChart("Time per call", labels, byStage(latencyOf), time, { isStacked: false }),
    ],
  ];
}
