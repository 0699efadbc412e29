// Mouse and fingers on the graph. One finger scrolls the page, as it does elsewhere; two move and zoom the graph.

const SLIP = { mouse: 4, touch: 12 }; // pixels that a click or a tap may move
const WHEEL = { pixels: 500, line: 30 }; // pixels of scrolling that zoom by a factor e, and pixels in a line
const TIP_OFFSET = 14; // pixels, clear of the mouse's arrow

const meanOf = (points) =>
  Object.fromEntries(
    ["x", "y"].map((axis) => [axis, points.reduce((sum, point) => sum + point[axis], 0) / points.length]),
  );
const spreadOf = ([a, b]) => (b ? Math.hypot(a.x - b.x, a.y - b.y) || 1 : 1);

function showTip(item, { x, y } = {}) {
  byId("graph").style.cursor = item ? "pointer" : "";
  const tip = Object.assign(byId("tip"), { hidden: !item });
  if (!item) return;
  tip.textContent = nameOf(item) + (item.weight == null ? "" : `, weight ${weightText(item.weight)}`);
  const across = x < view.width / 2 ? `left: ${x + TIP_OFFSET}px` : `right: ${view.width - x + TIP_OFFSET}px`;
  tip.style = `${across}; top: ${Math.min(y, view.height - tip.offsetHeight)}px`;
}

// `onPick` gets the node or link that was clicked or tapped, or null for the background.
function connectPointers(onPick) {
  const [canvas, held] = [byId("graph"), new Map()];
  let press = null;
  const place = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };
  canvas.onpointerdown = (event) => {
    if (event.button) return;
    held.set(event.pointerId, place(event));
    press = { ...place(event), type: event.pointerType, moved: held.size > 1 };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const point = place(event);
    showTip(!held.size && event.pointerType === "mouse" && graph.picture && pick(point), point);
    if (!held.has(event.pointerId)) return;
    press.moved ||= Math.hypot(point.x - press.x, point.y - press.y) > (SLIP[press.type] ?? SLIP.touch);
    if (!press.moved) return;
    const before = [...held.values()];
    const after = [...held.set(event.pointerId, point).values()];
    if (press.type === "touch" && held.size < 2) return;
    moveView(spreadOf(after) / spreadOf(before), meanOf(before), meanOf(after));
    redraw();
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => held.delete(event.pointerId);
  canvas.onpointerleave = () => showTip(null);
  canvas.onclick = () => {
    if (press && !press.moved) onPick(pick(press, press.type));
  };
  canvas.addEventListener(
    "touchmove",
    (event) => event.touches.length > 1 && event.cancelable && event.preventDefault(),
    { passive: false },
  );
  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      moveView(Math.exp((-event.deltaY * (event.deltaMode ? WHEEL.line : 1)) / WHEEL.pixels), place(event));
      redraw();
    },
    { passive: false },
  );
}
