// The charts of a channel.

const curvesOf = (node) => data.series.channels[nodes.indexOf(node)];
const timeChart = (name, caption, lines, guides) =>
  Chart.figure(name, { caption, timed: true, x: allTimes(), lines: flattened(lines), guides });
const lineOf = (name, packed, color, look) => packed && { name, y: overTime(packed), color, ...look };

function measuredChart({ measured, predicted, baseline, masked, shifts = [] }) {
  const markers = Object.keys(MARKERS);
  const marks = Object.entries(masked).map(([reason, packed], index) =>
    lineOf(`masked ${reason}`, packed, data.colors.either, { marker: markers[index % markers.length] }),
  );
  const caption = [
    "As measured",
    predicted && ", and as predicted one step ahead",
    ".",
    thinningNote(),
    marks.length && [" A ", term("masked"), " value beyond the axis is marked at its end."],
  ];
  const lines = [
    lineOf("predicted", predicted, data.colors.pale, { width: 2 }),
    lineOf("measured", measured, data.colors.ink),
    lineOf("removed", baseline, data.colors.negative),
    marks,
  ];
  return timeChart(
    "measured",
    caption,
    lines,
    shifts.length ? [{ name: "level shift", at: shifts, color: data.colors.ink, dash: "dashed" }] : [],
  );
}

function partsChart(node, parts) {
  const colors = data.colors.lines.slice(1);
  const lines = Object.entries(parts).map(([name, packed], index) =>
    lineOf(name, packed, colors[index % colors.length]),
  );
  const what = lines.length > 1 ? "each part about its mean" : `the ${lines[0].name}, about its mean`;
  return timeChart(
    "parts",
    ["What was ", term("removed"), node.log && [" from the ", term("logarithm")], `: ${what}.`],
    lines,
  );
}

function preparedChart({ prepared, predicted_change: predicted }) {
  const lines = [
    lineOf("prepared", prepared, data.colors.muted),
    lineOf("predicted", predicted, data.colors.positive),
  ];
  return timeChart("prepared", ["As ", term("prepared"), ": what is left to predict."], lines);
}

function seriesCharts(node) {
  const curves = curvesOf(node);
  return [
    measuredChart(curves),
    curves.parts && partsChart(node, curves.parts),
    curves.prepared && preparedChart(curves),
  ];
}

function residualChart({ autocorrelation, limit }) {
  const y = unpack(autocorrelation);
  return Chart.figure("residuals", {
    caption: [
      "How the ",
      term("residuals"),
      " correlate with earlier ones. If they are ",
      term("white"),
      ", 19 bars in 20 stay in the grey band.",
    ],
    x: y.map((_, index) => index + 1),
    span: [0.5, y.length + 0.5],
    lines: [{ name: "correlation", y, color: data.colors.positive, width: 4, stems: true }],
    band: { low: y.map(() => -limit), high: y.map(() => limit) },
    axis: "samples earlier",
    unit: (value) => `${counted(Number(value), "sample")} earlier`,
  });
}
