// The only file that speaks to Bokeh: a copy of one of the empty charts of charts.py.

class Plot {
  static made = 0;

  constructor(kind) {
    this.element = element("div", [], { className: "plot" });
    this.document = JSON.parse(data.charts[kind].replaceAll('"model', `"plot${Plot.made++}-`));
    this.sight = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && this.show());
  }

  // Bokeh is slow to start and to draw, so a drawing waits until its place is in sight. Only the latest is drawn.
  draw(drawing) {
    this.drawing = drawing;
    this.element.ariaBusy = "true";
    this.sight.unobserve(this.element);
    this.sight.observe(this.element);
  }

  // Bokeh refuses an element that leaves the page meanwhile, as this one does if the reader chooses again.
  async start() {
    if (!window.Bokeh) document.head.append(element("script", byId("library").textContent));
    const host = document.body.appendChild(element("div", [], { className: "plot" }));
    const { roots } = await Bokeh.embed.embed_item(this.document, host);
    this.element.append(host);
    return roots[0];
  }

  async show() {
    this.sight.unobserve(this.element);
    this.view = await (this.started ??= this.start());
    const { drawing } = this;
    const { model } = this.view;
    for (const name of ["band", "lines", "marks"]) {
      const source = model.document.get_model_by_name(name);
      source.data = Object.fromEntries(
        Object.keys(source.data).map((key) => [key, drawing[name].map((row) => row[key])]),
      );
    }
    model.x_range.setv({ start: drawing.x[0], end: drawing.x[1] });
    model.y_range.setv({ start: drawing.y[0], end: drawing.y[1] });
    model.below[0].axis_label = drawing.axis ?? null;
    this.element.ariaBusy = "false";
  }

  // The area within the axes, in pixels.
  frame = () => this.view.frame.bbox;
  toValue = (pixels) => this.view.frame.x_scale.invert(pixels);
  toPixels = (value) => this.view.frame.x_scale.compute(value);
  canvas = () => this.view.export("png", true).canvas;
}
