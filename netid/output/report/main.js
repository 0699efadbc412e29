// Draw the page, and connect its controls.

let drawing = false;

function redraw() {
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    drawGraph();
  });
}

function choose({ node = null, edge = null }) {
  Object.assign(state, { node, edge });
  showDetails();
  showEdgeTable();
  redraw();
}

function search() {
  state.query = byId("search").value.trim().toLowerCase();
  const found = state.query ? nodes.filter(matches) : [];
  choose({ node: found.length === 1 ? found[0] : found.find((node) => node.label.toLowerCase() === state.query) });
  lookAt(found.length && nodes.length > 40 ? [...spotlight().nodes] : nodes);
}

function connectSlider() {
  const slider = byId("threshold");
  const least = edges.reduce((least, edge) => Math.min(least, edge[measure]), 0.5);
  const top = edges[0]?.weight ?? 1;
  const range = data.pooled ? { min: Math.floor(100 * least) / 100, max: 0.999, step: 0.001 } : { min: 0, max: top, step: "any" };
  Object.assign(slider, range, { value: range.min });
  slider.oninput = () => {
    state.threshold = Number(slider.value);
    byId("threshold-value").textContent = figures(state.threshold);
    showEdgeTable();
    redraw();
  };
  slider.oninput();
}

function connectGraph() {
  const { graph } = plots;
  graph.x_range.change.connect(redraw);
  graph.y_range.change.connect(redraw);
  graph.on_event("tap", (event) => choose(pick(event)));
  new ResizeObserver(() => lookAt(nodes)).observe(byId("graph"));
  byId("zoom-in").onclick = () => zoomBy(1.5);
  byId("zoom-out").onclick = () => zoomBy(1 / 1.5);
  byId("zoom-fit").onclick = () => {
    byId("search").value = "";
    search();
  };
}

async function start() {
  for (const [id, item] of Object.entries(data.charts)) {
    const views = await Bokeh.embed.embed_item(item, id);
    plots[id] = views.roots[0].model;
  }
  showRanking("drivers", "strength_out", "outgoing");
  showRanking("followers", "strength_in", "incoming");
  showHeadings();
  connectGraph();
  connectSlider();
  byId("search").oninput = search;
  byId("more").onclick = () => {
    table.rows *= 4;
    showEdgeTable();
  };
  search();
  requestAnimationFrame(() => (document.body.dataset.ready = "true"));
}

start();
