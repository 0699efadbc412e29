// The page of a diagnosis: the ranking, and one channel's score over time.

const { channels, episodes } = data;
const STRIP = { cells: 300, palest: 0.3, decades: 2 }; // a strip is darkest at 10 ** decades thresholds
const STATUS = {
  broke: ["It ", "broke", ": its own past and its drivers no longer explain it."],
  followed: ["It only ", "followed", ": its values are unusual, but explained."],
};

const named = (label) => channels.find((channel) => channel.label === label);
const channelLink = (label) => (named(label) ? linkButton(label, () => choose(named(label))) : label);
const scoreText = (score) => figures(score && Math.round(10 * score) / 10);

function strip({ exponents, onset }) {
  const canvas = element("canvas", [], { width: STRIP.cells, height: 1 });
  const [pen, times] = [canvas.getContext("2d"), data.series.times];
  const cell = (time) => Math.round(((STRIP.cells - 1) * (time - times[0])) / (times.at(-1) - times[0]));
  const peaks = Array(STRIP.cells).fill(0);
  unpack(exponents).forEach((exponent, index) => {
    const [from, next] = [cell(times[index]), cell(times[index + 1] ?? times[index])];
    if (exponent > peaks[from]) peaks.fill(exponent, from, Math.max(next, from + 1));
  });
  peaks.forEach((peak, at) => {
    const globalAlpha = peak && Math.min(STRIP.palest + peak / STRIP.decades, 1);
    Object.assign(pen, { fillStyle: data.colors.negative, globalAlpha }).fillRect(at, 0, 1, 1);
  });
  if (onset)
    Object.assign(pen, { fillStyle: data.colors.ink, globalAlpha: 1 }).fillRect(
      cell(onset.time) - 1,
      0,
      2,
      1,
    );
  return canvas;
}

function showChannel(channel) {
  const { label, status, score, onset, path, exponents } = channel;
  const [before, word, after] = STATUS[status] ?? [];
  const guides = [
    { name: "threshold", level: data.threshold, color: data.colors.negative, dash: "dashed" },
    onset && { name: "onset", at: [onset.time], color: data.colors.ink, dash: "dotted" },
  ];
  showPanel({
    title: label,
    lead: [
      word
        ? [before, term(word), after]
        : episodes.length
          ? "It stayed normal during the gravest alarm."
          : "It stayed normal.",
      episodes.length && channel === channels[0] && [" It is the likeliest ", term("root"), "."],
    ],
    facts: [
      [term("Score"), scoreText(score)],
      onset && [term("Onset"), onset.text],
      path.length > 1 && [term("Path"), listed(path.map(channelLink), " → ")],
    ],
    parts: Chart.figure("score", {
      caption: ["The ", term("score"), " at each time, on a logarithmic axis.", thinningNote()],
      timed: true,
      logarithmic: true,
      x: allTimes(),
      lines: [
        {
          name: "score",
          y: overTime(exponents).map((exponent) => data.threshold * 10 ** exponent),
          color: data.colors.positive,
        },
      ],
      guides: flattened(guides),
    }),
  });
  ranking.mark(channel);
}

function choose(channel) {
  remember({ channel: channel.label });
  showChannel(channel);
  revealPanel();
}

function showRanking() {
  const query = typed(byId("search"));
  const rows = channels.filter(({ label }) => label.toLowerCase().includes(query));
  ranking.show(rows, channels.length, !rows.length && `. No channel matches “${query}”.`);
}

const momentColumn = (title, name) => ({
  title,
  kind: "figure",
  key: (row) => row[name]?.time ?? Number.MAX_VALUE,
  cell: (row) => row[name]?.text,
});
const ranking = new Table(byId("ranking"), {
  noun: "channel",
  open: choose,
  record: ({ label, score, onset, status, path }) => ({
    channel: label,
    score,
    onset: onset?.text,
    status,
    path: path.join(" -> "),
  }),
  columns: [
    { title: "Channel", kind: "name", key: ({ label }) => label },
    {
      title: "Status",
      key: ({ status }) => status,
      cell: ({ status }) => styled(status === "broke" ? "negative" : "", status),
    },
    figureColumn("Score", "score", scoreText),
    episodes.length && momentColumn("Onset", "onset"),
    { title: "In alarm", kind: "picture", cell: strip },
  ],
});
new Table(byId("episodes"), {
  noun: "alarm",
  open: ({ label }) => choose(named(label)),
  record: ({ first, last, label }) => ({ first: first.text, last: last.text, channel: label }),
  columns: [
    { title: "Raised by", kind: "name", key: ({ label }) => label },
    momentColumn("From", "first"),
    momentColumn("To", "last"),
  ],
}).show(episodes, episodes.length);

connectWords();
showRanking();
byId("search").oninput = showRanking;
followAddress((address) => showChannel(named(address.get("channel")) ?? channels[0]));
