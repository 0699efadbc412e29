// Put a picture on a canvas.

const RIMS = { plain: 0.7, unknown: 2, centre: 2.5 }; // pixels
const HALO = 3; // pixels of white around a name's letters
const SAVED_RATIO = 2; // dots to a pixel, so that a saved picture is sharp on a slide

function polygon(pen, { x, y }, angle, corners) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const [ahead, aside] of corners)
    pen.lineTo(x + ahead * cos - aside * sin, y + ahead * sin + aside * cos);
  pen.closePath();
}

function paintLine(pen, { from, middle, end, width, color, alpha, dash }) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, globalAlpha: alpha }).setLineDash(dash);
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.quadraticCurveTo(
    2 * middle.x - (from.x + end.x) / 2,
    2 * middle.y - (from.y + end.y) / 2,
    end.x,
    end.y,
  );
  pen.stroke();
}

function paintHead(pen, { head, color, alpha }) {
  const half = head.size / 2;
  Object.assign(pen, { fillStyle: color, globalAlpha: alpha }).beginPath();
  polygon(pen, head, head.angle, [
    [half, 0],
    [-half, 0.85 * half],
    [-half, -0.85 * half],
  ]);
  pen.fill();
}

function paintDisc(pen, disc) {
  const { node, radius, shape, alpha, centre } = disc;
  pen.beginPath();
  if (shape === "circle") pen.arc(disc.x, disc.y, radius, 0, 2 * Math.PI);
  else
    polygon(
      pen,
      disc,
      shape === "diamond" ? Math.PI / 4 : 0,
      [
        [1, 1],
        [1, -1],
        [-1, -1],
        [-1, 1],
      ].map((corner) => corner.map((side) => 0.9 * radius * side)),
    );
  Object.assign(pen, { fillStyle: "white", globalAlpha: 1 }).fill();
  Object.assign(pen, { fillStyle: node.color, globalAlpha: alpha }).fill();
  pen.setLineDash(node.unknown ? [2, 2] : []);
  Object.assign(pen, {
    strokeStyle: data.colors.ink,
    lineWidth: centre ? RIMS.centre : node.unknown ? RIMS.unknown : RIMS.plain,
  }).stroke();
}

function paintLeader(pen, { disc, x, y, w, h }) {
  const end = { x: clamp(disc.x, x - w, x + w), y: clamp(disc.y, y - h, y + h) };
  const middle = { x: (disc.x + end.x) / 2, y: (disc.y + end.y) / 2 };
  paintLine(pen, {
    from: disc,
    middle,
    end,
    width: RIMS.plain,
    color: data.colors.ink,
    alpha: disc.alpha,
    dash: [],
  });
}

function paintLabel(pen, { disc, text, x, y }) {
  const fillStyle = disc.alpha < 1 ? data.colors.muted : data.colors.ink;
  Object.assign(pen, { fillStyle, strokeStyle: "white", lineWidth: HALO, globalAlpha: 1 }).setLineDash([]);
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function paint(canvas, { arrows, discs, labels }, ratio) {
  const pen = Object.assign(canvas, { width: view.width * ratio, height: view.height * ratio }).getContext(
    "2d",
  );
  Object.assign(pen, {
    font: LABEL.font,
    textAlign: "center",
    textBaseline: "middle",
    lineJoin: "round",
  }).scale(ratio, ratio);
  for (const arrow of arrows) paintLine(pen, arrow);
  for (const label of labels) if (label.leader) paintLeader(pen, label);
  for (const disc of discs) paintDisc(pen, disc);
  for (const arrow of arrows) if (arrow.head) paintHead(pen, arrow);
  for (const label of labels) paintLabel(pen, label);
  return canvas;
}

// The picture on the screen, which pointers are matched against.
const graph = { picture: null, waiting: false };

function redraw() {
  if (graph.waiting) return;
  graph.waiting = true;
  requestAnimationFrame(() => {
    Object.assign(graph, { picture: compose(), waiting: false });
    paint(byId("graph"), graph.picture, devicePixelRatio);
  });
}

function saveGraph() {
  const key = byId("key").textContent.replace("a rise or a fall", "a rise (blue) or a fall (orange)");
  savePicture("graph", paint(element("canvas"), compose(), SAVED_RATIO), SAVED_RATIO, [
    { text: document.title },
    { text: key },
  ]);
}
