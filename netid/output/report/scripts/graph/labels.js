// Where the names go. A box has a middle (x, y), and half a width and height (w, h).

const LABEL = { font: "12px sans-serif", h: 7, longest: 36 }; // the longest name, in characters
const MOST_LABELS = 250; // more are no longer read
const PRESSING = 30; // so many names are placed even where they cover a disc
const SIDES = [
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];
const GAPS = [2, 12, 26]; // pixels from its disc; beyond the first, a line leads to the name
const COSTS = { line: 1, gap: 0.3, faded: 10, leader: 50, disc: 100, head: Infinity, label: Infinity }; // of covering each; `gap` is for a pixel
const LINE_POINTS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]; // shares of an arrow that stand for its line
const CELL = 40; // pixels; about a name's half-width, so that few boxes share a cell

const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: LABEL.font });

function shortened(name) {
  const [letters, half] = [[...name.replace(/\s/g, " ")], LABEL.longest / 2];
  return (
    letters.length > LABEL.longest ? [...letters.slice(0, half), "…", ...letters.slice(1 - half)] : letters
  ).join("");
}

// Boxes with a cost, filed by the cells of a grid that they touch.
class Obstacles {
  cells = new Map();

  *keys({ x, y, w, h }) {
    for (let column = Math.floor((x - w) / CELL); column * CELL <= x + w; column++) {
      for (let row = Math.floor((y - h) / CELL); row * CELL <= y + h; row++) yield `${column} ${row}`;
    }
  }

  add({ x, y }, w, h, cost) {
    const box = { x, y, w, h, cost };
    for (const key of this.keys(box)) this.cells.get(key)?.push(box) ?? this.cells.set(key, [box]);
  }

  cost(box) {
    const near = new Set([...this.keys(box)].flatMap((key) => this.cells.get(key) ?? []));
    const covered = [...near].filter(
      (other) => Math.abs(box.x - other.x) < box.w + other.w && Math.abs(box.y - other.y) < box.h + other.h,
    );
    return covered.reduce((sum, other) => sum + other.cost, 0);
  }
}

// In a crowd, heads are everywhere and too small to tell apart, so only other names are in the way.
function obstaclesOf({ discs, arrows }) {
  const obstacles = new Obstacles();
  const clear = discs.filter((disc) => disc.alpha === 1 && inFrame(disc));
  if (clear.length > MOST_LABELS) return obstacles;
  for (const disc of discs.filter(inFrame))
    obstacles.add(disc, disc.radius, disc.radius, disc.alpha === 1 ? COSTS.disc : COSTS.faded);
  const strong = arrows.filter(({ alpha }) => alpha > FADED_NODE);
  for (const { head, alpha } of arrows.filter(({ head }) => head && inFrame(head))) {
    obstacles.add(head, head.size / 2, head.size / 2, alpha > FADED_NODE ? COSTS.head : COSTS.faded);
  }
  for (const arrow of strong.length > MOST_LABELS ? [] : strong) {
    for (const point of LINE_POINTS.map((share) => along(arrow, share)).filter(inFrame))
      obstacles.add(point, 0, 0, COSTS.line);
  }
  return obstacles;
}

// A place away from its disc has a `leader`: a point on the line to it, which should be clear too.
function bestPlace(disc, obstacles) {
  const text = shortened(disc.node.label);
  const [w, h] = [ruler.measureText(text).width / 2 + 1, LABEL.h];
  const places = GAPS.flatMap((gap) =>
    SIDES.map(([right, down]) => {
      const reach = (disc.radius + gap) / Math.hypot(right, down);
      const x = disc.x + right * (reach + w);
      const back = reach - gap / 3;
      const leader = gap > GAPS[0] && { x: disc.x + right * back, y: disc.y + down * back, w: 1, h: 1 };
      return {
        x: right ? x : clamp(x, w, view.width - w),
        y: disc.y + down * (reach + h),
        w,
        h,
        gap,
        leader,
      };
    }),
  );
  return places.filter(inFrame).reduce(
    (best, box) => {
      if (COSTS.gap * box.gap >= best.cost) return best;
      const cost =
        COSTS.gap * box.gap +
        obstacles.cost(box) +
        (box.leader && Math.min(obstacles.cost(box.leader), COSTS.leader));
      return cost < best.cost ? { ...box, cost, disc, text } : best;
    },
    { cost: Infinity },
  );
}

// Names go to the chosen channels, their neighbours, the linked channels and the rest, the largest of each first.
// No channel without links is named while one with links lacks room, nor a faded one among many.
function placeLabels(picture, linked) {
  const rank = (disc) =>
    (disc.centre ? 0 : disc.alpha < 1 ? 2 : 1) * 2 + (disc.centre || linked.has(disc.node) ? 0 : 1);
  const discs = picture.discs.filter(inFrame).sort((a, b) => rank(a) - rank(b) || b.node.size - a.node.size);
  const worthy = discs.length > MANY ? discs.filter(({ alpha }) => alpha === 1) : discs;
  const wanted = worthy.length > MOST_LABELS ? worthy.slice(0, PRESSING) : worthy;
  const [obstacles, labels] = [obstaclesOf(picture), []];
  let lacking = false;
  for (const [index, disc] of wanted.entries()) {
    if (lacking && !disc.centre && !linked.has(disc.node)) continue;
    const label = bestPlace(disc, obstacles);
    if (label.cost < (index < PRESSING ? Infinity : COSTS.disc)) {
      obstacles.add(label, label.w + 2, label.h, COSTS.label);
      if (label.leader) obstacles.add(label.leader, 1, 1, COSTS.leader);
      labels.push(label);
    } else lacking ||= linked.has(disc.node);
  }
  return labels;
}
