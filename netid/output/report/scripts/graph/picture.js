// The graph as discs, arrows and labels, in pixels. It is worked out anew whenever the view or the choice changes.

const RADIUS = { gain: 0.7, least: 0.11, most: 0.55 }; // of a node's size, as the view's scale grows
const LEGIBLE = { radius: 7, size: 10, share: 0.07 }; // the radius of the smallest size, up to a share of the room that a node has
const THICKEST = { gain: 7, least: 1.2, lit: 3.5, most: 5.5 }; // pixels of the strongest edge, likewise
const THIN = 0.25; // of the thickest: a link whose weight does not compare with those of edges
const FOLLOWS = 0.6; // likewise: from an unmeasured driver to a channel that follows it
const FADED_NODE = 0.3;
const DASHES = { required: [7, 5], possible: [2, 4] };
// The more links, the paler: from so many on, the opacity of all, and of those outside the spotlight.
const OPACITIES = [
  { from: 500, plain: 0.55, faint: 0.05 },
  { from: 60, plain: 0.8, faint: 0.1 },
  { from: 0, plain: 0.95, faint: 0.18 },
];

// The point at a share of an arrow's course, as `along` in plot/curves.py has it.
function along({ from, to, bend }, share) {
  const [dx, dy, bow] = [to.x - from.x, to.y - from.y, 2 * bend * share * (1 - share)];
  return { x: from.x + dx * share - dy * bow, y: from.y + dy * share + dx * bow };
}

function discOf(node, least, lit) {
  const radius = Math.max(
    node.size * clamp(RADIUS.gain * view.scale, RADIUS.least, RADIUS.most),
    least * Math.sqrt(node.size / LEGIBLE.size),
  );
  const shape = node.unmeasured ? "diamond" : node.input ? "square" : "circle";
  const alpha = !lit || lit.nodes.has(node) ? 1 : FADED_NODE;
  return { node, ...toScreen(node), radius, shape, alpha, centre: Boolean(lit?.centres.has(node)) };
}

// An arrow from one disc to the rim of another. A link without a direction has no head.
function arrowOf(link, from, to, alpha) {
  const { type } = link;
  const thickest = clamp(
    THICKEST.gain * view.scale,
    alpha === 1 ? THICKEST.lit : THICKEST.least,
    THICKEST.most,
  );
  const width = Math.max(thickest * (link.width ?? (link.lag ? FOLLOWS : THIN)), 1);
  const course = { from, to, bend: type === "tie" || undirected(link) ? 0 : data.bend };
  const size = undirected(link) ? 0 : 4 + 0.8 * thickest + 1.3 * width;
  const length = Math.hypot(to.x - from.x, to.y - from.y) * Math.hypot(1, 2 * course.bend);
  const share = Math.max(1 - (to.radius + size / 2 + 1) / length, 0.5);
  const [end, ahead] = [along(course, share), along(course, share + 0.01)];
  const head = size && { ...end, size, angle: Math.atan2(ahead.y - end.y, ahead.x - end.x) };
  const doubtful = type === "possible" || from.node !== link.source;
  const color = type === "edge" || type === "tie" ? data.colors[shade(link)] : data.colors.muted;
  const dash = doubtful ? DASHES.possible : link.required ? DASHES.required : [];
  return { link, ...course, middle: along(course, share / 2), end, head, width, color, alpha, dash };
}

function compose() {
  const lit = spotlight();
  const shown = visible(lit);
  const room = Math.sqrt(
    (view.width * view.height) / shown.nodes.filter((node) => inFrame(toScreen(node))).length,
  );
  const discs = new Map(
    shown.nodes.map((node) => [node, discOf(node, Math.min(LEGIBLE.share * room, LEGIBLE.radius), lit)]),
  );
  const { plain, faint } = OPACITIES.find(({ from }) => shown.links.length >= from);
  const arrows = shown.links
    .flatMap((link) => {
      const alpha = !lit ? plain : lit.links.has(link) ? 1 : faint;
      const sources = [link.source, ...(link === state.chosen ? link.alternatives : [])];
      return sources.map((source) => arrowOf(link, discs.get(source), discs.get(link.target), alpha));
    })
    .sort((a, b) => a.alpha - b.alpha);
  const picture = { discs: [...discs.values()].sort((a, b) => a.alpha - b.alpha), arrows };
  return { ...picture, labels: placeLabels(picture, shown.linked) };
}
