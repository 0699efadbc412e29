// The network, what the reader has chosen in it, and what follows from that.
// A link is an edge, a tie, a possible link, or a showing: a line from an unmeasured driver to a channel.

const { nodes, edges, showings } = data;
const LINKS = { edge: edges, tie: data.ties, possible: data.possible, showing: showings };
const MANY = 40; // channels; a picture of more cannot name them all

for (const node of nodes) Object.assign(node, { type: "node", links: [], rivals: [] });
for (const [type, links] of Object.entries(LINKS)) {
  for (const link of links) {
    Object.assign(link, { type, source: nodes[link.source], target: nodes[link.target] });
    link.alternatives = (link.alternatives ?? []).map((index) => nodes[index]);
    for (const end of [link.source, link.target]) end.links.push(link);
    for (const other of link.alternatives) other.rivals.push(link);
  }
}

// `chosen` is a node, a link or null. The tables keep to the `scope`, a node, or else to the `query`.
const state = { chosen: null, scope: null, query: "" };
// The least probability and weight of an edge that is shown, and whether the rest is shown.
const filters = { probability: 0, weight: 0, unlinked: true, tie: false, possible: false };

const incoming = (node) => node.links.filter((link) => link.type === "edge" && link.target === node);
const outgoing = (node) => node.links.filter((link) => link.type === "edge" && link.source === node);
const endsOf = (link) => [link.source, link.target, ...link.alternatives];
const undirected = (link) => link.kind === "tie" || link.directed === false;
const shade = ({ sign, turns }) => (turns ? "either" : sign < 0 ? "negative" : "positive");
const driverOf = ({ source, alternatives }) =>
  alternatives.length
    ? `one of ${[source, ...alternatives].map(({ label }) => label).join(", ")}`
    : source.label;
const nameOf = (item) =>
  item.label ?? `${item.source.label} ${undirected(item) ? "—" : "→"} ${item.target.label}`;

const matches = (node) => node.label.toLowerCase().includes(state.query);
const inScope = (link) => endsOf(link).some(state.scope ? (node) => node === state.scope : matches);
const strongEnough = (edge) => !(edge.probability < filters.probability || edge.weight < filters.weight);
const isDrawn = (link) =>
  link === state.chosen || (link.type === "edge" ? strongEnough(link) : (filters[link.type] ?? true));

// What stands out, or null if nothing is chosen or searched for. The `centres` are named before all others.
function spotlight() {
  const { chosen, query } = state;
  if (!chosen && !query) return null;
  const link = chosen && chosen.type !== "node" ? chosen : null;
  const centres = link ? endsOf(link) : chosen ? [chosen] : nodes.filter(matches);
  const links = link ? [link] : centres.flatMap((node) => node.links.filter(isDrawn));
  return {
    centres: new Set(centres),
    links: new Set(links),
    nodes: new Set([...centres, ...links.flatMap(endsOf)]),
  };
}

// The links and nodes that the filters leave, the weakest links first, and the nodes that those links join.
function visible(lit) {
  const links = ["possible", "tie", "showing", "edge"].flatMap((type) =>
    LINKS[type].filter(isDrawn).reverse(),
  );
  const linked = new Set(links.flatMap(({ source, target }) => [source, target]));
  return {
    links,
    linked,
    nodes: nodes.filter((node) => filters.unlinked || linked.has(node) || lit?.nodes.has(node)),
  };
}
