// The graph. Places are in the layout's units; sizes are in pixels, so they are worked out anew at each zoom.

const MOST_LABELS = 250;
const frame = () => ({ width: byId("graph").clientWidth, height: byId("graph").clientHeight });
const zoom = () => frame().width / (plots.graph.x_range.end - plots.graph.x_range.start);
const radius = (node, scale) => node.size * clamp(0.7 * scale, 0.11, 0.55);
const shortened = (text) => (text.length > 36 ? `${text.slice(0, 18)}…${text.slice(-17)}` : text).replace(/\s/g, " ");

function look(x, y, scale) {
  const { width, height } = frame();
  plots.graph.x_range.setv({ start: x - width / scale / 2, end: x + width / scale / 2 });
  plots.graph.y_range.setv({ start: y - height / scale / 2, end: y + height / scale / 2 });
}

function lookAt(some) {
  const { width, height } = frame();
  const [xs, ys] = [some.map((node) => node.x), some.map((node) => node.y)];
  const [left, right, bottom, top] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const margin = Math.min(30 + Math.max(...some.map(({ label }) => ruler.measureText(shortened(label)).width)), width / 3);
  const scale = Math.min((width - margin) / (right - left + 1), (height - 70) / (top - bottom + 1), 1.4);
  look((left + right) / 2, (bottom + top) / 2, scale);
}

function zoomBy(factor) {
  const { x_range: xs, y_range: ys } = plots.graph;
  look((xs.start + xs.end) / 2, (ys.start + ys.end) / 2, zoom() * factor);
}

// The point at a share of an edge's curve, as `along` in curves.py has it.
function along({ source, target }, share) {
  const [dx, dy, bow] = [target.x - source.x, target.y - source.y, 2 * data.style.bend * share * (1 - share)];
  return { x: source.x + dx * share + dy * bow, y: source.y + dy * share - dx * bow };
}

// The edges and nodes that stand out, or null if nothing is chosen or searched for.
function spotlight() {
  if (!state.edge && !state.node && !state.query) return null;
  const centres = state.edge ? [] : state.node ? [state.node] : nodes.filter(matches);
  const lit = state.edge ? [state.edge] : centres.flatMap((node) => [...[...node.incoming, ...node.outgoing].filter(passes), ...node.showings]);
  const ends = lit.flatMap((edge) => [edge.source, edge.target]);
  return { centres: new Set(centres), edges: new Set(lit), nodes: new Set([...centres, ...ends]) };
}

function arrow(edge, scale, alpha) {
  const { source, target } = edge;
  const thickest = clamp(7 * scale, alpha === 1 ? 3.5 : 1.2, 5.5);
  const width = thickest * edge.width;
  const head = 2 + 1.2 * thickest + 1.5 * width;
  const pixels = scale * Math.hypot(target.x - source.x, target.y - source.y) * Math.hypot(1, 2 * data.style.bend);
  const share = Math.max(1 - (radius(target, scale) + 0.6 * head + 1) / pixels, 0.5);
  const [end, middle, ahead] = [share, share / 2, share + 0.01].map((part) => along(edge, part));
  return {
    x0: source.x, y0: source.y, x1: end.x, y1: end.y, hx: end.x, hy: end.y,
    cx: 2 * middle.x - (source.x + end.x) / 2, cy: 2 * middle.y - (source.y + end.y) / 2,
    angle: Math.atan2(ahead.y - end.y, ahead.x - end.x) - Math.PI / 2,
    color: source.unmeasured ? data.style.muted : data.style[shade(edge)], width, head, alpha,
  };
}

// Name the nodes in view, the most influential first, wherever a side is free of other names and nodes.
// Of the free sides, take the one that hides the fewest arrowheads.
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: "12px helvetica" });

function labels(scale, lit, arrows) {
  const { width, height } = frame();
  const inside = (box) => box.x > box.w && box.x < width - box.w && box.y > box.h && box.y < height - box.h;
  const apart = (a, b) => Math.abs(a.x - b.x) >= a.w + b.w || Math.abs(a.y - b.y) >= a.h + b.h;
  const discs = [...(lit ? lit.nodes : nodes)]
    .map((node) => ({ node, ...onScreen(node, scale), w: radius(node, scale), h: radius(node, scale) }))
    .filter(inside)
    .sort((a, b) => (lit ? lit.centres.has(b.node) - lit.centres.has(a.node) : 0) || b.node.size - a.node.size);
  const crowded = discs.length > MOST_LABELS;
  const [taken, rows] = [crowded ? [] : [...discs], []];
  const heads = arrows.filter(({ alpha }) => alpha > 0.5).map(({ hx, hy }) => ({ ...onScreen({ x: hx, y: hy }, scale), w: 5, h: 5 })).filter(inside);
  const hides = (box) => heads.reduce((count, head) => count + !apart(box, head), 0);
  for (const disc of discs.slice(0, crowded ? 30 : MOST_LABELS)) {
    const text = shortened(disc.node.label);
    const [w, h] = [ruler.measureText(text).width / 2 + 1, 8];
    const [free] = [[0, 1], [0, -1], [1, 0], [-1, 0]]
      .map(([right, down]) => ({ x: disc.x + right * (disc.w + w + 2), y: disc.y + down * (disc.h + h + 1), w, h }))
      .filter((box) => inside(box) && taken.every((other) => apart(box, other)))
      .map((box) => ({ ...box, hidden: hides(box) }))
      .sort((a, b) => a.hidden - b.hidden);
    if (!free) continue;
    taken.push(free);
    rows.push({ x: disc.node.x, y: disc.node.y, text, dx: free.x - disc.x, dy: free.y - disc.y });
  }
  return rows;
}

function onScreen({ x, y }, scale = zoom()) {
  const { x_range: xs, y_range: ys } = plots.graph;
  return { x: (x - xs.start) * scale, y: (ys.end - y) * scale };
}

function drawGraph() {
  const [scale, lit] = [zoom(), spotlight()];
  const shown = [...showings, ...edges.filter(passes).reverse()];
  if (lit) shown.sort((a, b) => lit.edges.has(a) - lit.edges.has(b));
  const [plain, faint] = shown.length > 500 ? [0.55, 0.05] : shown.length > 60 ? [0.7, 0.1] : [0.95, 0.18];
  const arrows = shown.map((edge) => arrow(edge, scale, !lit ? plain : lit.edges.has(edge) ? 1 : faint));
  fillRows("graph", "edges", arrows);
  fillRows("graph", "nodes", nodes.map((node) => ({
    x: node.x, y: node.y, color: node.color, label: node.label, size: (node.unmeasured ? 2.8 : 2) * radius(node, scale),
    marker: node.unmeasured ? "diamond" : "circle",
    alpha: !lit || lit.nodes.has(node) ? 1 : 0.25,
    rim: lit?.centres.has(node) ? 2.5 : node.unknown_drivers ? 2 : 0.6,
    dash: node.unknown_drivers ? "dotted" : "solid",
  })));
  fillRows("graph", "labels", labels(scale, lit && nodes.length > 40 ? lit : null, arrows));
}

// The node under a point, or else the nearest edge within a few pixels.
function pick(point) {
  const scale = zoom();
  const nearest = (items, distance, reach) => {
    const gaps = items.map(distance);
    const best = gaps.reduce((best, gap, index) => (gap < gaps[best] ? index : best), 0);
    return gaps[best] <= reach ? items[best] : null;
  };
  const node = nearest(nodes, (node) => Math.hypot(node.x - point.x, node.y - point.y) * scale - radius(node, scale), 2);
  return { node, edge: node ? null : nearest(edges.filter(passes), (edge) => distanceTo(edge, point) * scale, 8) };
}

function distanceTo(edge, point) {
  const pieces = 16;
  let [least, from] = [Infinity, edge.source];
  for (let piece = 1; piece <= pieces; piece++) {
    const to = along(edge, piece / pieces);
    const [dx, dy, px, py] = [to.x - from.x, to.y - from.y, point.x - from.x, point.y - from.y];
    const share = clamp((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0, 1);
    [least, from] = [Math.min(least, Math.hypot(px - share * dx, py - share * dy)), to];
  }
  return least;
}
