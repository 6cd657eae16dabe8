// A bar for each day: its series stacked, or side by side where they do not add up.
import { h, svg } from "../map/dom.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [440, 170, 56, 10, 146];

export function barChart(title, labels, series, format, { isStacked = true } = {}) {
  const heights = labels.map((_, n) => series.reduce((all, { values }) => (isStacked ? all + values[n] : Math.max(all, values[n])), 0));
  const most = roundUp(Math.max(...heights));
  const step = (WIDTH - LEFT) / labels.length;
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * value) / (most || 1);
  const bars = labels.map((label, n) => {
    let under = 0;
    return series.map(({ name, values }, m) => {
      const width = (0.8 * step) / (isStacked ? 1 : series.length);
      const [x, top] = [LEFT + (n + 0.1) * step + (isStacked ? 0 : m * width), y(isStacked ? (under += values[n]) : values[n])];
      return values[n] > 0 && svg("rect", { x, y: top, width, height: BOTTOM - y(values[n]), class: `series-${m}` }, svg("title", {}, `${label}, ${name}: ${format(values[n])}`));
    });
  });
  const rules = (most ? [0, most / 2, most] : [0]).map((value) => [
    svg("line", { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
    svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
  ]);
  const ends = [[LEFT, "start", labels[0]], [WIDTH, "end", labels.at(-1)]].map(([x, anchor, label]) => svg("text", { x, y: HEIGHT - 6, "text-anchor": anchor }, label));
  const described = `${title} by day, at most ${format(Math.max(...heights))}`;
  return h("figure.chart",
    h("figcaption.row", h("b.grow", title), series.length > 1 && series.map(({ name }, m) => h(`small.series-${m}`, name))),
    svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": described }, rules, bars, ends));
}

function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return value && unit * [1, 2, 4, 6, 8, 10].find((factor) => factor * unit >= value * 0.999999);
}
