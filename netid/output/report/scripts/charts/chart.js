// A chart with its caption, legend and read-out. drawing.js describes its content.

const LEAST_DRAG = 12; // pixels; a shorter drag is a tap
const SWATCH = { solid: "━", dashed: "╍", dotted: "┅" };
const MARKERS = { x: "✕", cross: "+", asterisk: "✳" };

class Chart {
  static all = new Map();

  // The figure of this name, with new content. Figures are used again, since Bokeh is slow to make one.
  static figure(name, content) {
    const kind = content.timed ? "time" : "plain";
    if (!Chart.all.has(name + kind)) Chart.all.set(name + kind, new Chart(name, kind));
    const chart = Chart.all.get(name + kind);
    chart.content = content;
    chart.caption.replaceChildren(...flattened(content.caption));
    chart.legend.replaceChildren(...chart.legendItems());
    chart.draw();
    return chart.figure;
  }

  constructor(name, kind) {
    this.plot = new Plot(kind);
    this.caption = element("figcaption");
    this.legend = element("div", [], { className: "legend" });
    this.cursor = element("div", [], { className: "cursor", hidden: true });
    this.glass = element("div", this.cursor, { className: "glass" });
    this.readout = element("output", [], { ariaLive: "off" });
    this.whole = linkButton("Zoom out", () => zoomTime(null));
    const enlarge = name !== "enlarged" && linkButton("Enlarge", () => this.enlarge());
    this.figure = element(
      "figure",
      [
        this.caption,
        this.legend,
        element("div", [this.plot.element, this.glass], { className: "area" }),
        element("div", [this.readout, this.whole, enlarge], { className: "foot" }),
      ],
      { id: `chart-${name}` },
    );
    this.connectPointer();
  }

  keys() {
    const { lines, guides = [] } = this.content;
    return [...lines, ...guides]
      .filter(({ name }) => name)
      .map((line) => ({ line, sign: MARKERS[line.marker] ?? SWATCH[line.dash ?? "solid"] }));
  }

  // A line's entry hides and shows it.
  legendItems() {
    const keys = this.keys();
    return keys.length < 2
      ? []
      : keys.map(({ line, sign }) => {
          const label = [
            element("span", `${sign} `, { ariaHidden: "true", style: `color: ${line.color}` }),
            line.name,
          ];
          if (!line.y) return styled("guide", label);
          const button = linkButton(label, () => {
            line.off = !line.off;
            button.ariaPressed = String(!line.off);
            this.draw();
          });
          return Object.assign(button, { ariaPressed: String(!line.off) });
        });
  }

  span() {
    const { x, timed, span } = this.content;
    return (timed ? timeline.span : span) ?? extent(x);
  }

  draw() {
    this.whole.hidden = !(this.content.timed && timeline.span);
    this.rest();
    this.plot.draw(drawingOf(this.content, this.span()));
  }

  rest() {
    this.cursor.hidden = true;
    const zoomed = timeline.span ? timeline.span.map(timeText).join(" to ") : "Drag across to zoom.";
    this.readout.replaceChildren(styled("hint", this.content.timed ? zoomed : ""));
  }

  shade(from, to) {
    const { left, right, top, height } = this.plot.frame();
    const [start, end] = extent([from, to].map((end) => clamp(end, left, right)));
    Object.assign(this.cursor, {
      hidden: false,
      style: `left: ${start}px; width: ${end - start}px; top: ${top}px; height: ${height}px`,
    });
  }

  // Say the values nearest to a place, which is in pixels from the left.
  read(place) {
    const { x, lines, timed, unit } = this.content;
    const index = nearestIndex(x, clamp(this.plot.toValue(place), ...this.span()));
    const values = lines
      .filter(({ y, off }) => !off && !isNaN(y[index]))
      .map(({ name, y, values = y }) => `${name} ${figures(values[index], 5)}`);
    const at = this.plot.toPixels(x[index]);
    this.shade(at, at);
    const where = timed
      ? `${data.series.stretch > 1 ? "Near " : ""}${timeText(x[index])}`
      : unit(figures(x[index], 4));
    this.readout.textContent = `${where}: ${values.join(", ") || "no value"}`;
  }

  connectPointer() {
    let start = null;
    const place = (event) => event.clientX - this.glass.getBoundingClientRect().left;
    const zooming = (event) =>
      this.content.timed && start !== null && Math.abs(place(event) - start) > LEAST_DRAG;
    const on = (type, action) =>
      this.glass.addEventListener(type, (event) => this.plot.view && action(event));
    on("pointerdown", (event) => {
      start = place(event);
      this.glass.setPointerCapture(event.pointerId);
      this.read(start);
    });
    on("pointermove", (event) =>
      zooming(event) ? this.shade(start, place(event)) : this.read(place(event)),
    );
    on("pointerup", (event) => {
      if (zooming(event)) zoomTime([start, place(event)].map(this.plot.toValue));
      start = null;
    });
    on("pointercancel", () => {
      start = null;
      this.rest();
    });
    on("pointerleave", ({ pointerType }) => pointerType === "mouse" && this.rest());
  }

  enlarge() {
    const [dialog, title] = [byId("enlarged"), byId("details-title").textContent];
    const caption = [element("b", title), ". ", this.caption.textContent];
    const content = { ...this.content, caption, lines: this.content.lines.map((line) => ({ ...line })) };
    const figure = Chart.figure("enlarged", content);
    dialog.replaceChildren(dialog.firstElementChild, figure);
    byId("save-chart").onclick = () =>
      [...Chart.all.values()].find((chart) => chart.figure === figure).save();
    dialog.showModal();
  }

  save() {
    const keys = this.keys()
      .filter(({ line }) => !line.off)
      .map(({ line, sign }) => ({ text: `${sign} ${line.name}`, color: line.color }));
    const canvas = this.plot.canvas();
    savePicture("chart", canvas, canvas.width / this.glass.clientWidth, [
      { text: this.caption.textContent },
      ...keys,
    ]);
  }
}
