// What the page's parts share. Users' text enters the page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const { nodes, edges, showings } = data;
const byId = (id) => document.getElementById(id);

// What the reader has chosen. `node` and `edge` are members of the lists above, or null.
const state = { node: null, edge: null, query: "", threshold: -Infinity };
const measure = data.pooled ? "probability" : "weight";
const passes = (edge) => edge[measure] >= state.threshold;
const matches = (node) => node.label.toLowerCase().includes(state.query);

for (const node of nodes) Object.assign(node, { incoming: [], outgoing: [], showings: [] });
for (const edge of edges) {
  Object.assign(edge, { source: nodes[edge.source], target: nodes[edge.target] });
  edge.source.outgoing.push(edge);
  edge.target.incoming.push(edge);
}
for (const showing of showings) {
  Object.assign(showing, { source: nodes[showing.source], target: nodes[showing.target], width: showing.lag ? 0.6 : 0.15 });
  for (const end of [showing.source, showing.target]) end.showings.push(showing);
}
const shade = ({ sign, turns }) => (turns ? "either" : sign < 0 ? "negative" : "positive");
const driverOf = ({ source, alternatives }) => (alternatives ? `one of ${source.label}, ${alternatives}` : source.label);

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...[children].flat());
  return made;
}

const link = (text, onclick) => element("button", text, { className: "link", onclick });
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const figures = (value) => (value == null ? "unknown" : String(Number(value.toPrecision(3))));
const chance = (value) => (value > 0.999 ? "> 0.999" : value.toFixed(3));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The inverse of `pack` in series.py.
function unpack([low, step, text]) {
  const bytes = new DataView(Uint8Array.from(atob(text), (char) => char.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 2 }, (_, index) => {
    const count = bytes.getUint16(2 * index, true);
    return count === 65535 ? NaN : low + step * count;
  });
}

// Bokeh plots by the id of their element, and a way to replace the columns of one of their data sources.
const plots = {};

function fill(plot, source, columns) {
  plots[plot].document.get_model_by_name(source).data = columns;
}

function fillRows(plot, source, rows) {
  const names = Object.keys(plots[plot].document.get_model_by_name(source).data);
  fill(plot, source, Object.fromEntries(names.map((name) => [name, rows.map((row) => row[name])])));
}
