// The panel of a channel or of an unmeasured driver.

const MOST_LISTED = 12; // links of one kind; the tables below have them all

// Channels as `_some` in nodes.py gives them.
const someNodes = ({ first, count }) => [
  listed(first.map((index) => nodeLink(nodes[index]))),
  count > first.length && ` and ${count - first.length} more`,
];

// `describe` gives a link's name, its words, and perhaps a meter.
function linkList(title, links, describe) {
  const items = links.slice(0, MOST_LISTED).map((link) => {
    const [name, words, bar] = describe(link);
    return listItem(name, words, () => goTo(link), bar);
  });
  const more = links.length - items.length;
  const table = tables[links[0]?.type]?.table;
  return panelList(
    title,
    flattened([
      items,
      more &&
        element(
          "li",
          linkButton(`${more} more in the table`, () => table.scrollIntoView()),
        ),
    ]),
  );
}

// `effect` is worded to follow the name of the other end.
function edgeList(title, some, nameOfEnd, effect) {
  return linkList(title, some, (edge) => {
    const timing = edge.delay ? ` after ${delayText(edge.delay)}` : " at once";
    const words = [
      edge.required && [yours("required by you"), " "],
      effect(edge),
      `${timing}; weight ${weightText(edge.weight)}`,
    ];
    return [nameOfEnd(edge), words, meter(edge.weight / edges[0].weight, data.colors[shade(edge)])];
  });
}

const VERBS = { positive: "raises it", negative: "lowers it", either: "moves it either way" };
const edgeLists = (node) => [
  edgeList("Driven by", incoming(node), driverOf, (edge) => styled(shade(edge), VERBS[shade(edge)])),
  edgeList(
    "Drives",
    outgoing(node),
    (edge) => edge.target.label + (edge.alternatives.length ? " (or an alternative does)" : ""),
    afterRise,
  ),
  linkList("May be the driver instead, in", node.rivals, (edge) => [
    nameOf(edge),
    `weight ${weightText(edge.weight)}`,
  ]),
];

function otherLists(node) {
  const ofType = (type) => node.links.filter((link) => link.type === type);
  return [
    linkList("Ties", ofType("tie"), (tie) => [
      nameOf(tie),
      [together(tie), `; weight ${weightText(tie.weight)}`],
    ]),
    linkList("Possible links", ofType("possible"), (link) => [nameOf(link), link.reason]),
  ];
}

function whiteness({ white, p }) {
  const test = p < 1 - SURE ? "p < 0.001" : `p = ${figures(p, 2)}`;
  return white
    ? [term("white"), ` (${test})`]
    : [
        "not ",
        term("white"),
        ` (${test}): the model misses some structure, so trust weak edges into it less`,
      ];
}

// The other ends of a node's showings, each with its delay.
const showingLinks = (some, end) =>
  listed(
    some.map((showing) =>
      element("span", [nodeLink(showing[end]), showing.lag && ` (after ${delayText(showing.lag)})`]),
    ),
  );

function showDriver(node, note) {
  showPanel({
    title: node.label,
    lead: ["This is no channel, but an ", term("unmeasured driver"), `: ${node.sentence}.`],
    facts: [
      [
        "Shown first by",
        showingLinks(
          node.links.filter(({ lag }) => !lag),
          "target",
        ),
      ],
      [
        "Followed by",
        showingLinks(
          node.links.filter(({ lag }) => lag),
          "target",
        ),
      ],
    ],
    note,
  });
}

function describeNode(node) {
  if (node.equals) return `It equals ${node.equals}, so its links are those of its parts.`;
  if (node.set_aside) return [term("Set aside"), `: ${node.set_aside}. Its links are unknown.`];
  const drivers = incoming(node).length;
  return [
    `Its own past predicts ${percent(node.own_predictability)} of `,
    data.volatility ? ["the variance of its ", term("turbulence")] : ["its variance as ", term("prepared")],
    drivers ? `; with its ${counted(drivers, "driver")}, ${percent(node.predictability)}.` : ".",
    !drivers &&
      (node.input ? [" ", yours("Your input."), " You allowed it no driver."] : " No driver was found."),
  ];
}

function showNode(node, note = "") {
  if (node.unmeasured) return showDriver(node, note);
  const shown = node.links.filter(({ type }) => type === "showing");
  showPanel({
    title: node.label,
    lead: describeNode(node),
    first: edgeLists(node),
    facts: [
      node.ruled_out && [yours("Drivers that you ruled out"), someNodes(node.ruled_out)],
      node.allowed && [yours("The only drivers you allowed"), someNodes(node.allowed)],
      shown.length && ["Shows", showingLinks(shown, "source")],
      node.unknown && ["Unknown drivers", [someNodes(node.unknown), " (too little overlap to judge)"]],
      !node.set_aside && !data.volatility && ["Preparation", explained(node.preparation)],
      node.residuals && [term("Residuals"), whiteness(node.residuals)],
      node.community && [
        term("Community"),
        `number ${node.community}, of ${counted(nodes.filter((other) => other.community === node.community).length, "channel")}`,
      ],
      ...node.attributes,
    ],
    parts: [
      data.series && seriesCharts(node),
      node.residuals && residualChart(node.residuals),
      otherLists(node),
    ],
    note: data.series ? note : `${note} The series is not shown: a model file holds none.`,
  });
}
