// The main drivers and followers, and the table of edges.

const PAGE = 50;
const table = { column: "weight", descending: true, rows: PAGE };
const COLUMNS = [
  { name: "source", title: "Driver", key: driverOf },
  { name: "target", title: "Driven", key: (edge) => edge.target.label },
  { name: "sign", title: "After a rise", key: ({ sign, turns }) => (turns ? 0 : sign), text: (sign) => ["falls", "either", "rises"][sign + 1] },
  edges.some(({ form }) => form) && { name: "form", title: "If nonlinear" },
  { name: "delay", title: "Starts", text: (delay) => data.delay.words[delay] },
  { name: "lag", title: "Peaks", text: (lag) => data.delay.words[lag] },
  { name: "weight", title: "Weight", text: figures },
  { name: "probability", title: "Probability", text: chance },
  { name: "evidence", title: "Evidence", text: figures },
  { name: "stability", title: "Stability", text: percent },
  { name: "gain", title: "Gain", text: figures },
].filter(({ name }) => edges.length && name in edges[0]).map((column) => ({ key: (edge) => edge[column.name], ...column }));

function reveal(choice) {
  choose(choice);
  const { node, edge } = choice;
  if (nodes.length > MOST_LABELS) lookAt(node ? [...spotlight().nodes] : [edge.source, edge.target]);
  byId("answer").scrollIntoView({ block: "nearest" });
}

function showRanking(id, strength, side) {
  const top = nodes.filter((node) => node[side].length).sort((a, b) => b[strength] - a[strength]).slice(0, 8);
  byId(id).replaceChildren(...top.map((node) => element("tr", [
    element("td", link(node.label, () => reveal({ node }))),
    element("td", counted(node[side].length, "edge"), { className: "number" }),
    element("td", figures(node[strength]), { className: "number" }),
    element("td", element("div", [], { style: `width: ${(100 * node[strength]) / top[0][strength]}%` }), { className: "bar" }),
  ])));
}

function showHeadings() {
  byId("edges").tHead.replaceChildren(element("tr", COLUMNS.map(({ name, title, text }) => element("th", link(title), {
    id: `sort-${name}`,
    onclick() {
      Object.assign(table, { column: name, descending: table.column === name ? !table.descending : Boolean(text) });
      showEdgeTable();
    },
  }))));
}

function edgeRow(edge) {
  const cells = COLUMNS.map(({ name, key, text }) => element("td", text ? text(key(edge)) : key(edge), {
    className: name === "sign" ? shade(edge) : text ? "number" : "",
  }));
  return element("tr", cells, {
    className: edge === state.edge ? "chosen" : "",
    tabIndex: 0,
    onclick: () => reveal({ edge }),
    onkeydown: (event) => event.key === "Enter" && reveal({ edge }),
  });
}

function showEdgeTable() {
  const shown = edges.filter((edge) => passes(edge) && (matches(edge.source) || matches(edge.target)));
  const found = state.query ? `${counted(nodes.filter(matches).length, "channel")} found; ` : "";
  byId("count").textContent = `${found}${shown.length.toLocaleString("en")} of ${counted(edges.length, "edge")}`;
  if (!edges.length) return;
  const { key, text } = COLUMNS.find(({ name }) => name === table.column);
  const compare = text ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  shown.sort((a, b) => (table.descending ? -1 : 1) * compare(key(a), key(b)));
  for (const { name } of COLUMNS) {
    byId(`sort-${name}`).setAttribute("aria-sort", name !== table.column ? "none" : table.descending ? "descending" : "ascending");
  }
  byId("edges").tBodies[0].replaceChildren(...shown.slice(0, table.rows).map(edgeRow));
  const rest = shown.length - table.rows;
  Object.assign(byId("more"), { hidden: rest <= 0, textContent: `Show more (${rest.toLocaleString("en")} left)` });
}
