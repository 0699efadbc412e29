// What a pointer means. A channel's name is part of the channel, and channels come before links.

// Pixels from a disc's middle, from its rim or its name, and from a link. A fingertip is 44 pixels wide.
const REACH = { mouse: { middle: 0, rim: 3, link: 8 }, touch: { middle: 22, rim: 10, link: 22 } };
const PIECES = 16; // straight ones, that stand for an arrow's curve

function nearest(candidates) {
  const within = candidates.filter(({ gap, reach }) => gap <= reach);
  return within.reduce((best, each) => (each.gap < best.gap ? each : best), within[0])?.item;
}

function gapToArrow(arrow, point) {
  let [least, from] = [Infinity, arrow.from];
  for (let piece = 1; piece <= PIECES; piece++) {
    const to = along(arrow, piece / PIECES);
    const [dx, dy, px, py] = [to.x - from.x, to.y - from.y, point.x - from.x, point.y - from.y];
    const share = clamp((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0, 1);
    [least, from] = [Math.min(least, Math.hypot(px - share * dx, py - share * dy)), to];
  }
  return least;
}

function pick(point, pointerType) {
  const { discs, labels, arrows } = graph.picture;
  const reach = REACH[pointerType] ?? REACH.mouse;
  const onDiscs = discs.map(({ node, x, y, radius }) => ({
    item: node,
    gap: Math.hypot(x - point.x, y - point.y) - radius,
    reach: Math.max(reach.rim, reach.middle - radius),
  }));
  const onNames = labels.map(({ disc, x, y, w, h }) => ({
    item: disc.node,
    gap: Math.hypot(Math.max(Math.abs(x - point.x) - w, 0), Math.max(Math.abs(y - point.y) - h, 0)),
    reach: reach.rim,
  }));
  // A showing has no panel but that of its driver.
  const onArrows = () =>
    arrows.map((arrow) => ({
      item: arrow.link.type === "showing" ? arrow.link.source : arrow.link,
      gap: gapToArrow(arrow, point),
      reach: reach.link,
    }));
  return nearest([...onNames, ...onDiscs]) ?? nearest(onArrows()) ?? null;
}
