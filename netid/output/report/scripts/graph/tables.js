// The main drivers and followers, and the tables of edges, ties and possible links.

const RANKED = 8; // channels; enough to show whether a few stand out
const tables = {};

const afterRise = (link) => styled(shade(link), link.turns ? "either" : link.sign < 0 ? "falls" : "rises");
const together = (tie) => styled(shade(tie), tie.sign < 0 ? "oppositely" : "together");
const delayText = (lag) => (lag ? data.delay.words[lag] : "at once");
const yours = (text) => styled("yours", text);
const joint = (link) => (undirected(link) ? "—" : "→");
const KINDS = { tie: "within a sample, with no direction", instant: "within a sample" };

function remarks(edge) {
  return listed(flattened([edge.required && yours("required by you"), KINDS[edge.kind], edge.form]), "; ");
}

function showRanking(id, strength, edgesOf) {
  const top = nodes
    .filter((node) => edgesOf(node).length)
    .sort((a, b) => b[strength] - a[strength])
    .slice(0, RANKED);
  byId(id).replaceChildren(
    ...top.map((node) => {
      const required = edgesOf(node).filter((edge) => edge.required).length;
      const words = [
        counted(edgesOf(node).length, "edge"),
        required && [" ", yours(`${required} required by you`)],
        `, ${weightText(node[strength])}`,
      ];
      return listItem(
        node.label,
        words,
        () => goTo(node),
        meter(node[strength] / top[0][strength], data.colors.muted),
      );
    }),
  );
}

// A link as it is saved, with the columns that netid's own tables have.
const recordOf = (names) => (link) => ({
  source: link.source.label,
  target: link.target.label,
  ...Object.fromEntries(names.filter((name) => name in link).map((name) => [name, link[name]])),
  ...(link.type === "edge" && { alternatives: link.alternatives.map(({ label }) => label).join(", ") }),
});

function makeTables() {
  showRanking("drivers", "strength_out", outgoing);
  showRanking("followers", "strength_in", incoming);
  const ends = (from, to) => [
    { title: from, kind: "name", key: driverOf },
    { title: to, kind: "name", key: (link) => link.target.label, joint },
  ];
  const [weight, probability] = [
    figureColumn("Weight", "weight", weightText),
    figureColumn("Probability", "probability", chance),
  ];
  const table = (id, noun, saved, columns) =>
    new Table(byId(id), { noun, columns, record: recordOf(saved.split(" ")), open: goTo });
  tables.edge = table(
    "edges",
    "edge",
    "weight probability evidence sign lag gain delay stability kind form required",
    [
      ...ends("Driver", "Driven"),
      { title: "After a rise", key: ({ sign, turns }) => (turns ? 0 : sign), cell: afterRise },
      figureColumn("Starts", "delay", delayText),
      figureColumn("Peaks", "lag", delayText),
      weight,
      data.pooled && probability,
      data.pooled && figureColumn("Evidence", "evidence", evidenceText),
      edges.some((edge) => "stability" in edge) && figureColumn("Stability", "stability", percent),
      figureColumn("Gain", "gain"),
      edges.some((edge) => remarks(edge).length) && {
        title: "Note",
        key: (edge) => element("td", remarks(edge)).textContent,
        cell: remarks,
      },
    ],
  );
  tables.tie = table("ties", "tie", "directed sign weight probability", [
    ...ends("Channel", "Tied to"),
    { title: "Direction", key: (tie) => (tie.directed ? "first to second" : "none seen") },
    { title: "They move", key: (tie) => tie.sign, cell: together },
    weight,
    probability,
  ]);
  tables.possible = table("possible", "possible link", "probability reason", [
    ...ends("Driver", "Driven"),
    { title: "Why it is no edge", key: (link) => link.reason },
    probability,
  ]);
}

function showTables() {
  const scope = state.scope
    ? `, those of ${state.scope.label}`
    : state.query
      ? `, those of channels with “${state.query}”`
      : "";
  for (const [type, table] of Object.entries(tables)) {
    const thinned = type === "edge" && !edges.every(strongEnough);
    const why = (scope || thinned) && [
      scope,
      thinned && ", thinned by the sliders",
      ". ",
      linkButton("Show all", showAll),
    ];
    table.show(
      LINKS[type].filter((link) => inScope(link) && (type !== "edge" || strongEnough(link))),
      LINKS[type].length,
      why,
    );
    table.mark(state.chosen);
  }
  const shown = visible(spotlight());
  const channels = [shown.nodes, nodes].map((some) => some.filter((node) => !node.unmeasured).length);
  byId("count").textContent =
    `${edges.filter(isDrawn).length.toLocaleString("en")} of ${counted(edges.length, "edge")}` +
    (channels[0] < channels[1]
      ? `, ${channels[0].toLocaleString("en")} of ${counted(channels[1], "channel")}`
      : "");
}
