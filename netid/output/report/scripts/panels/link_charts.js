// The charts of a link.

const ZERO = { level: 0 };
const HELD_AT = [
  ["low", "dotted"],
  ["usual", "dashed"],
  ["high", "solid"],
]; // as LEVELS in plot/display.py

// Users' names stay out of the axis labels, where Bokeh would read them as mathematics.
function curveChart({ x, lines, cause, result, other, after, count }) {
  const looks = other
    ? HELD_AT.map(([level, dash]) => ({ name: `${other} ${level}`, dash }))
    : [{ name: "effect" }];
  return Chart.figure("curve", {
    caption: [
      `Curve: the whole effect of ${cause} on ${result}, ${after} later, both as `,
      term("prepared"),
      ".",
      count > 1 && ` It is the strongest of this edge's ${count} curves.`,
    ],
    x: unpack(x),
    lines: lines.map((line, index) => ({
      y: unpack(line),
      color: data.colors.ink,
      width: 2,
      ...looks[index],
    })),
    axis: "driver, from its usual value",
    unit: (value) => `At ${value}`,
  });
}

// `name` is "filter" or "response", and `words` say what that is.
function delayChart(edge, name, words) {
  const [y, half] = [unpack(edge[name]), edge[`${name}_band`] && unpack(edge[`${name}_band`])];
  const x = y.map((_, index) => (index + edge.first) * data.delay.pace);
  return Chart.figure(name, {
    caption: [
      "The ",
      term(name),
      edge.curve && ", of the linear part only",
      `: ${words}, both as `,
      term("prepared"),
      half ? ["; with a 95 % ", term("credible band"), "."] : ".",
    ],
    x,
    span: [0, x.at(-1) + data.delay.pace / 2],
    lines: [{ name, y, color: data.colors[shade(edge)], width: 2, dots: true }],
    band: half && {
      low: y.map((value, index) => value - half[index]),
      high: y.map((value, index) => value + half[index]),
    },
    guides: [ZERO],
    axis: `delay (${data.delay.unit})`,
    unit: (value) => `After ${value} ${data.delay.unit}`,
  });
}

const responseChart = (edge) =>
  delayChart(
    edge,
    "response",
    `how ${edge.target.label} moves after a pulse of one unit in ${edge.source.label}`,
  );
const filterChart = (edge) =>
  delayChart(
    edge,
    "filter",
    `what one unit of ${edge.source.label} adds to the prediction of ${edge.target.label}`,
  );

function standardised(values) {
  const known = values.filter(Number.isFinite);
  const mean = known.reduce((sum, value) => sum + value / known.length, 0);
  const deviation = Math.hypot(...known.map((value) => value - mean)) / Math.sqrt(known.length);
  return values.map((value) => (value - mean) / (deviation || 1));
}

function pairChart({ source, target }) {
  if (!data.series) return null;
  const lines = [
    [source, data.colors.negative],
    [target, data.colors.positive],
  ].map(([node, color]) => {
    const curves = curvesOf(node);
    const values = overTime(curves.prepared ?? curves.measured);
    return { name: node.label, color, values, y: standardised(values) };
  });
  const caption = [
    "Both channels as ",
    data.volatility ? "measured" : term("prepared"),
    ", each in standard deviations from its mean.",
    thinningNote(),
  ];
  return Chart.figure("pair", { caption, timed: true, x: allTimes(), lines });
}
