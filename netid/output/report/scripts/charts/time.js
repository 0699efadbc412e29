// The record's time axis. All its charts show one span, which lasts from one choice to the next.

const FEWEST_POINTS = 8; // that a zoom leaves in view
const timeline = { span: null };

// Packed values with a gap between independent runs, to match `allTimes`.
function broken(values, gap) {
  const cuts = new Set(data.series.breaks);
  return values.flatMap((value, index) => (cuts.has(index) ? [gap ?? value, value] : [value]));
}

const overTime = (packed) => broken(unpack(packed), NaN);
const allTimes = () => (timeline.times ??= broken(data.series.times));
const thinningNote = () =>
  data.series.stretch > 1 ? ` The lowest and highest of every ${data.series.stretch} rows are drawn.` : "";

function timeText(time) {
  if (!data.series.dated) return figures(time, 10);
  return new Date(time)
    .toISOString()
    .replace("T", " ")
    .replace(/( 00:00:00\.000|:00\.000|\.000)?Z$/, "");
}

function nearestIndex(values, wanted) {
  return values.reduce(
    (best, value, index) => (Math.abs(value - wanted) <= Math.abs(values[best] - wanted) ? index : best),
    0,
  );
}

// Zoom every chart of time to the points nearest to these ends, or with none to the whole record.
function zoomTime(ends) {
  timeline.span = null;
  if (ends) {
    const times = allTimes();
    const [first, last] = extent(ends.map((end) => nearestIndex(times, end)));
    const more = Math.ceil(Math.max(FEWEST_POINTS - (last - first), 0) / 2);
    timeline.span = [first - more, last + more].map((index) => times[clamp(index, 0, times.length - 1)]);
  }
  for (const chart of Chart.all.values()) if (chart.content.timed && chart.figure.isConnected) chart.draw();
}
