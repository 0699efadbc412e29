// Which part of the layout is in view. The layout's y runs up, and the screen's down.

const CLOSEST_FIT = 1.4; // pixels to a unit of the layout, in which neighbours are 150 apart
const ZOOM_LIMITS = [0.01, 20]; // likewise
const MOST_STRETCH = 1.7; // more would bend the layout's groups out of recognition
const MARGIN = { x: 70, y: 36, share: 0.11 }; // pixels for names around the nodes, and the most of a side they may take

const view = { x: 0, y: 0, scale: 1, width: 0, height: 0 };
const toScreen = ({ x, y }) => ({
  x: view.width / 2 + (x - view.x) * view.scale,
  y: view.height / 2 - (y - view.y) * view.scale,
});
const inFrame = ({ x, y, w = 0, h = 0 }) => x >= w && x <= view.width - w && y >= h && y <= view.height - h;
const boundsOf = (some) => [extent(some.map(({ x }) => x)), extent(some.map(({ y }) => y))];

// A wide layout is made taller for an upright frame, unless its places are the user's.
function stretchToFrame() {
  const [[left, right], [bottom, top]] = boundsOf(nodes);
  const stretch = clamp((view.height / view.width) * ((right - left) / (top - bottom)) || 1, 1, MOST_STRETCH);
  if (!data.placed && view.height > view.width) for (const node of nodes) node.y *= stretch;
}

function lookAt(some) {
  const [[left, right], [bottom, top]] = boundsOf(some.length ? some : nodes);
  const room = (side, margin) => side - 2 * Math.min(margin, MARGIN.share * side);
  const scale = Math.min(
    room(view.width, MARGIN.x) / (right - left),
    room(view.height, MARGIN.y) / (top - bottom),
    CLOSEST_FIT,
  );
  Object.assign(view, { x: (left + right) / 2, y: (bottom + top) / 2, scale });
}

// Zoom, and bring what was at the pixel `from` to the pixel `to`. The middle of the view stays over the graph.
function moveView(factor, from = { x: view.width / 2, y: view.height / 2 }, to = from) {
  const scale = clamp(view.scale * factor, ...ZOOM_LIMITS);
  const [across, up] = boundsOf(nodes);
  const x = view.x + (from.x - view.width / 2) / view.scale - (to.x - view.width / 2) / scale;
  const y = view.y - (from.y - view.height / 2) / view.scale + (to.y - view.height / 2) / scale;
  Object.assign(view, { x: clamp(x, ...across), y: clamp(y, ...up), scale });
}
