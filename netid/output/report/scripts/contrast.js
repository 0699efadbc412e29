// The page of a contrast: the links that were tested, with their weights in the two periods.

const { links } = data;
const [, heaviest] = extent(links.flatMap((link) => [link.weight_before, link.weight_after]));

const bars = ({ weight_before: before, weight_after: after, change }) => [
  meter(before / heaviest, data.colors.muted),
  meter(after / heaviest, change ? data.colors.negative : data.colors.positive),
];

const table = new Table(byId("links"), {
  noun: "link",
  record: (link) => link,
  columns: [
    { title: "Driver", kind: "name", key: ({ source }) => source },
    { title: "Driven", kind: "name", key: ({ target }) => target },
    {
      title: "Change",
      key: ({ change }) => change,
      cell: ({ change }) => (change ? styled("negative", explained(change)) : "none seen"),
    },
    figureColumn("Probability", "probability", chance),
    figureColumn("Weight before", "weight_before", weightText),
    figureColumn("Weight after", "weight_after", weightText),
    { title: "Before and after", kind: "picture", cell: bars },
  ],
});

function showLinks() {
  const query = typed(byId("search"));
  const found = links.filter(({ source, target }) =>
    [source, target].some((name) => name.toLowerCase().includes(query)),
  );
  const rows = found.filter(({ change }) => change || byId("unchanged").checked);
  table.show(
    rows,
    links.length,
    query && !found.length && `. No link has a channel that matches “${query}”.`,
  );
}

connectWords();
byId("unchanged").onchange = showLinks;
byId("search").oninput = () => {
  remember({ search: typed(byId("search")) }, true);
  showLinks();
};
followAddress((address) => {
  byId("search").value = address.get("search") ?? "";
  showLinks();
});
