// What a chart draws of its content, within a span of x.
//
// Content has a `caption`, values of `x`, and `lines`. A line has a `name`, `y` and a `color`, and may have:
//   dash, width   how it is stroked
//   marker        draw marks in place of a line; they do not stretch the y axis, and stop at its ends
//   stems, dots   draw bars from 0 in place of a line; draw a dot at each value too
//   values        what is read out, if `y` is scaled
// Content may also have a `band` (low and high), `guides` (a name, with `at` for values of x or `level` for one
// of y), an `axis` label, and the flags `timed` (x is the record's time) and `logarithmic`.

const HEADROOM = 0.06; // of the y axis, above and below the lines
const FLAT = 0.05; // of its value: the room around a line that does not move

function yRange({ x, lines, band, guides = [], logarithmic }, [start, end]) {
  const inView = (values) => values.filter((_, index) => x[index] >= start && x[index] <= end);
  const levels = guides.map(({ level }) => level);
  const drawn = [
    ...lines.filter((line) => !line.marker && !line.off).map((line) => line.y),
    band?.low ?? [],
    band?.high ?? [],
  ];
  const [to, from] = logarithmic ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = extent([...drawn.flatMap(inView), ...levels].map((value) => to(value)));
  if (low > high) return [from(0), from(1)];
  const room = HEADROOM * (high - low) || FLAT * Math.abs(high) || 1;
  return [from(low - room), from(high + room)];
}

function drawingOf(content, span) {
  const { x, band, guides = [], axis } = content;
  const y = yRange(content, span);
  const [lines, marks] = [[], []];
  const stroke = (x, y, { name = "", color = data.colors.muted, width = 1, dash = "solid" }) =>
    lines.push({ name, x, y, color, width, dash });
  for (const guide of guides) {
    if (guide.level != null) stroke(span, [guide.level, guide.level], guide);
    for (const at of guide.at ?? []) stroke([at, at], y, guide);
  }
  for (const line of content.lines.filter(({ off }) => !off)) {
    if (line.stems)
      stroke(
        x.flatMap((at) => [at, at, at]),
        line.y.flatMap((value) => [0, value, NaN]),
        line,
      );
    else if (!line.marker) stroke(x, line.y, line);
    line.y.forEach((value, index) => {
      const alone = isNaN(line.y[index - 1]) && isNaN(line.y[index + 1]);
      if (isNaN(value) || !(line.marker || line.dots || alone)) return;
      const look = line.marker
        ? { y: clamp(value, ...y), marker: line.marker, size: 8 }
        : { y: value, marker: "circle", size: 2 };
      marks.push({ x: x[index], color: line.color, ...look });
    });
  }
  return {
    x: span,
    y,
    axis,
    lines,
    marks,
    band: band ? x.map((x, index) => ({ x, low: band.low[index], high: band.high[index] })) : [],
  };
}
