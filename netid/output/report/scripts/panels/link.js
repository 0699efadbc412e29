// The panel of an edge, a tie or a possible link.

const asModelled = (node) => (node.differenced ? "the change in " : "") + node.label;
const evidenceText = (evidence) => figures(evidence && Math.round(100 * evidence) / 100);
const linkTitle = (link) => [nodeLink(link.source), ` ${joint(link)} `, nodeLink(link.target)];
const weightFact = ({ weight }) => [
  term("Weight"),
  `${weightText(weight)}: it removes ${shareText(1 - Math.exp(-weight))} of the error variance`,
];
const probabilityFact = ({ probability }) => data.pooled && [term("Probability"), chance(probability)];

function preparationFacts({ source, target }) {
  return data.volatility
    ? []
    : [source, target].map((node, index) => [
        [index ? "Driven, " : "Driver, ", term("prepared")],
        explained(node.preparation),
      ]);
}

function withinSample(link) {
  const { source, target, sign } = link;
  return undirected(link)
    ? `${source.label} and ${target.label} move ${sign < 0 ? "in opposite ways" : "together"} within a sample, and the data shows no direction.`
    : `When ${asModelled(source)} rises, ${asModelled(target)} ${sign < 0 ? "falls" : "rises"}, starting within the same sample.`;
}

function describeCurve({ source, form, curve }) {
  const meant = curve.cause === source.label ? "" : ` The curve is of ${curve.cause}.`;
  return ["This link is ", term("nonlinear"), `: ${curve.result} ${form}, ${curve.after} later.${meant}`];
}

function describeEdge(edge) {
  if (edge.kind in KINDS) return withinSample(edge);
  if (edge.curve) return describeCurve(edge);
  const [cause, effect] = [edge.source, edge.target].map(asModelled);
  return [
    data.volatility
      ? `After a large move of ${cause}, up or down, ${effect} is ${edge.sign < 0 ? "less" : "more"} turbulent. `
      : `After ${cause} rises, ${effect} ${edge.sign < 0 ? "falls" : "rises"}. `,
    `The response ${edge.delay < edge.lag ? `starts after ${delayText(edge.delay)} and ` : ""}peaks after ${delayText(edge.lag)}.`,
  ];
}

// An edge that the user required is described only if the data makes it likelier than not.
function describeRequired(edge) {
  const verdict = ` You required this edge, so it is no finding. The data gives it a probability of ${chance(edge.probability)}`;
  return [
    yours("Your edge."),
    verdict,
    edge.evidence > 0 ? [". ", describeEdge(edge)] : ", so its sign and delay may be noise.",
  ];
}

function showEdge(edge, note) {
  const reverse = outgoing(edge.target).find((other) => other.target === edge.source);
  const set = listed([edge.source, ...edge.alternatives].map(nodeLink));
  showPanel({
    title: linkTitle(edge),
    lead: edge.required ? describeRequired(edge) : describeEdge(edge),
    first: note && element("p", note, { className: "hint" }),
    facts: [
      edge.alternatives.length && [
        term("Alternatives"),
        [
          "The driver is one of ",
          set,
          ": the data cannot say which. Weight and probability are those of the whole set.",
        ],
      ],
      edge.curve && edge.kind in KINDS && ["Also, delayed", describeCurve(edge)],
      weightFact(edge),
      probabilityFact(edge),
      data.pooled && [term("Evidence"), evidenceText(edge.evidence)],
      "stability" in edge && [term("Stability"), `kept in ${percent(edge.stability)} of resamples`],
      edge.filter && [term("Gain"), figures(edge.gain) + (edge.curve ? ", of the linear part only" : "")],
      ...preparationFacts(edge),
      reverse && ["Reverse edge", linkButton(nameOf(reverse), () => goTo(reverse))],
    ],
    parts: [
      edge.curve && curveChart(edge.curve),
      edge.filter && responseChart(edge),
      pairChart(edge),
      edge.filter && filterChart(edge),
    ],
    note: !data.pooled && "This method gives no probabilities.",
  });
}

function showTie(tie) {
  showPanel({
    title: linkTitle(tie),
    lead: [withinSample(tie), " This is a ", term("tie"), ", and no edge."],
    facts: [weightFact(tie), probabilityFact(tie)],
    parts: pairChart(tie),
  });
}

function showPossible(link) {
  showPanel({
    title: linkTitle(link),
    lead: [
      `${link.source.label} may drive ${link.target.label}, but ${link.reason}. This is a `,
      term("possible link"),
      ", and no edge.",
    ],
    facts: [probabilityFact(link), ...preparationFacts(link)],
    parts: pairChart(link),
  });
}
