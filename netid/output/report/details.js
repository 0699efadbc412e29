// The panel beside the graph: one edge, or one channel.

const nodeLink = (node) => link(node.label, () => choose({ node }));
const listed = (items) => items.flatMap((item, index) => (index ? [", ", item] : [item]));
const percent = (share) => `${(100 * share).toFixed(share > 0.99 || share < 0.1 ? 1 : 0)} %`;

function showPanel({ title, lead, facts = [], charts = {}, note = "" }) {
  byId("details-title").replaceChildren(...title);
  byId("details-lead").textContent = lead;
  byId("details-note").textContent = note;
  const rows = facts.filter(Boolean).flatMap(([name, value]) => [element("dt", name), element("dd", value)]);
  byId("details-facts").replaceChildren(...rows);
  for (const figure of byId("details").querySelectorAll("figure")) {
    const caption = charts[figure.lastElementChild.id];
    figure.hidden = !caption;
    figure.firstElementChild.textContent = caption ?? "";
  }
  byId("details").scrollTop = 0;
}

function describeCurve({ source, form, curve }) {
  const meant = curve.cause === source.label ? "" : ` The curve is of ${curve.cause}.`;
  return `This link is nonlinear: ${curve.result} ${form}, ${curve.after} later.${meant}`;
}

// Draws a nonlinear edge's curve, and returns its caption.
function drawCurve({ x, lines, cause, result, other, after, count }) {
  const values = lines.map(unpack);
  const none = values[0].map(() => NaN);
  const [low, usual, high] = other ? values : [none, none, values[0]];
  fill("curve", "curve", { x: unpack(x), low, usual, high });
  return `Curve: the whole effect of ${cause} on ${result}, ${after} later, both as prepared` +
    (other ? `, with ${other} low (dotted), usual (dashed) and high (solid).` : ".") +
    (count > 1 ? ` It is the strongest of this edge's ${count} curves.` : "");
}

function showEdge(edge, note) {
  const [from, to] = [edge.source.label, edge.target.label];
  const [cause, effect] = [edge.source, edge.target].map((node) => (node.differenced ? "the change in " : "") + node.label);
  const [delay, lag] = [data.delay.words[edge.delay], data.delay.words[edge.lag]];
  const y = unpack(edge.filter);
  const band = edge.band ? unpack(edge.band) : y.map(() => 0);
  fill("filter", "filter", {
    x: y.map((_, index) => (index + (edge.kind === "instant" ? 0 : 1)) * data.delay.pace), y, zero: y.map(() => 0),
    low: y.map((value, index) => value - band[index]), high: y.map((value, index) => value + band[index]),
  });
  const reverse = edge.target.outgoing.find((other) => other.target === edge.source);
  showPanel({
    title: [nodeLink(edge.source), " → ", nodeLink(edge.target)],
    lead: edge.kind === "tie"
      ? `${from} and ${to} move ${edge.sign < 0 ? "in opposite ways" : "together"} within a sample, and the data shows no direction.`
      : edge.kind === "instant" ? `When ${cause} rises, ${effect} ${edge.sign < 0 ? "falls" : "rises"}, starting within the same sample.`
      : edge.curve ? describeCurve(edge) : (data.volatility
      ? `After a large move of ${cause}, up or down, ${effect} is ${edge.sign < 0 ? "less" : "more"} turbulent. `
      : `After ${cause} rises, ${effect} ${edge.sign < 0 ? "falls" : "rises"}. `) +
      `The response ${edge.delay < edge.lag ? `starts after ${delay} and ` : ""}peaks after ${lag}.`,
    facts: [
      edge.alternatives && ["Driver", `${driverOf(edge)}: the data cannot say which. Weight and probability are those of the whole set.`],
      edge.curve && !edge.delay && ["Also, delayed", describeCurve(edge)],
      ["Weight", `${figures(edge.weight)}: it removes ${percent(1 - Math.exp(-edge.weight))} of the error variance`],
      data.pooled && ["Probability", chance(edge.probability)],
      ["Evidence", data.pooled ? `${figures(edge.evidence)} (log-odds of a link)` : "this method gives no probabilities"],
      "stability" in edge && ["Stability", `kept in ${percent(edge.stability)} of resamples`],
      ["Gain", `${figures(edge.gain)} (the sum of the filter${edge.curve ? ", so of the linear part only" : ""})`],
      ["Driver, prepared", edge.source.preparation],
      ["Driven, prepared", edge.target.preparation],
      reverse && ["Reverse edge", link(`${to} → ${from}`, () => choose({ edge: reverse }))],
    ],
    charts: {
      curve: edge.curve && drawCurve(edge.curve),
      filter: `Filter${edge.curve ? ", the linear part only" : ""}: what one unit of ${from} adds to the prediction of ${to} after each delay, both as prepared` +
        (edge.band ? "; with a 95 % credible band." : "."),
    },
    note,
  });
}

function drawSeries(plot, values, baseline) {
  const { times, breaks } = data.series;
  const cuts = new Set(breaks);
  const broken = (column, gap) => column.flatMap((value, index) => (cuts.has(index) ? [gap ?? value, value] : [value]));
  const y = broken(unpack(values), NaN);
  fill(plot, "series", {
    x: broken(times), y,
    baseline: baseline ? broken(unpack(baseline), NaN) : y.map(() => NaN),
    alone: y.map((value, index) => (isNaN(y[index - 1]) && isNaN(y[index + 1]) ? value : NaN)),
  });
  plots[plot].reset.emit();
}

function nodeCharts(node) {
  const [charts, curves] = [{}, data.series?.channels[nodes.indexOf(node)]];
  if (curves) {
    const { stretch } = data.series;
    drawSeries("measured", curves.measured, curves.baseline);
    charts.measured = `As measured${curves.baseline ? "; in orange, what was removed" : ""}.` +
      (stretch > 1 ? ` The lowest and highest of every ${stretch} rows are drawn.` : "");
  }
  if (curves?.prepared) {
    drawSeries("prepared", curves.prepared);
    charts.prepared = "What is left to predict, with any masked values still in.";
  }
  if (node.residuals) {
    const [y, { limit }] = [unpack(node.residuals.autocorrelation), node.residuals];
    fill("residuals", "bars", { x: y.map((_, index) => index + 1), y });
    fillRows("residuals", "limits", [{ left: 0.5, right: y.length + 0.5, top: limit, bottom: -limit }]);
    charts.residuals = "Autocorrelation of the residuals; white noise stays in the grey band 95 % of the time.";
  }
  return charts;
}

function whiteness({ white, p }) {
  const test = p < 0.001 ? "p < 0.001" : `p = ${figures(p)}`;
  return white ? `white (${test})` : `not white (${test}): the model misses some structure, so trust weak edges into it less`;
}

// The other ends of a node's links to or from unmeasured drivers, each with its delay.
const showingLinks = (some, end) => listed(some.map((showing) =>
  element("span", [nodeLink(showing[end]), showing.lag ? ` (after ${data.delay.words[showing.lag]})` : ""])));

function showDriver(node) {
  showPanel({
    title: [node.label],
    lead: `This is no channel, but what several have in common: ${node.sentence}.`,
    facts: [
      ["Shown first by", showingLinks(node.showings.filter(({ lag }) => !lag), "target")],
      ["Followed by", showingLinks(node.showings.filter(({ lag }) => lag), "target")],
    ],
  });
}

function showNode(node, note = "") {
  if (node.unmeasured) return showDriver(node);
  const ends = (some, end) => some.length ? listed(some.map((edge) => link(edge[end].label, () => choose({ edge })))) : "none found";
  const others = node.unknown_drivers - node.unknown.length;
  const unknown = [...listed(node.unknown.map((index) => nodeLink(nodes[index]))), others ? ` and ${others} more` : ""];
  const predicted = `Its own past predicts ${percent(node.own_predictability)} of its variance as prepared` +
    (node.incoming.length ? `; with its ${counted(node.incoming.length, "driver")}, ${percent(node.predictability)}.` : ".");
  showPanel({
    title: [node.label],
    lead: node.equals ? `It equals ${node.equals}, so its links are those of its parts.` :
      node.set_aside ? `Set aside: ${node.set_aside}. Its links are unknown.` : predicted,
    facts: [
      ...(node.set_aside ? [] : [
        ["Preparation", node.preparation],
        ["Driven by", ends(node.incoming, "source")],
        ["Drives", ends(node.outgoing, "target")],
      ]),
      node.showings.length && ["Shows", showingLinks(node.showings, "source")],
      node.unknown_drivers && ["Unknown drivers", [...unknown, " (too little overlap to judge)"]],
      node.residuals && ["Residuals", whiteness(node.residuals)],
      node.community && ["Community", String(node.community)],
      ...node.attributes,
    ],
    charts: nodeCharts(node),
    note: data.series ? note : `${note} The series is not shown: a model file holds none.`,
  });
}

function showDetails() {
  if (state.edge) showEdge(state.edge);
  else if (state.node) showNode(state.node);
  else if (edges.length) showEdge(edges[0], "This is the strongest edge. Click any other, or a channel.");
  else showNode(nodes.find((node) => node.unmeasured) ?? nodes[0], "Click any other channel.");
}
