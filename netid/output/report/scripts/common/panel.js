// The panel that tells of one choice. It stands beside the overview or, on a narrow screen, below it.

// `facts` are pairs of a name and a value; `parts` are further elements. Any of them may be false.
function showPanel({ title, lead, first = [], facts = [], parts = [], note }) {
  const panel = byId("details");
  const focused = panel.contains(document.activeElement);
  const back = element("button", "↑ Back to the overview", {
    onclick: () => byId("overview").scrollIntoView(),
  });
  const rows = facts.filter(Boolean).map(([name, value]) => [element("dt", name), element("dd", value)]);
  panel.replaceChildren(
    ...flattened([
      element("div", back, { className: "narrow" }),
      element("h2", title, { id: "details-title", tabIndex: -1 }),
      element("p", lead, { id: "details-lead" }),
      first,
      element("dl", rows),
      parts,
      note && element("p", note, { className: "hint" }),
    ]),
  );
  panel.scrollTop = 0;
  if (focused) byId("details-title").focus({ preventScroll: true });
}

const panelList = (title, items) =>
  items.length > 0 && [element("h3", title), element("ul", items, { className: "items" })];

// A panel that can be read already stays where it is, so that nothing moves under the mouse.
function revealPanel() {
  const panel = byId("details");
  const { left, top } = panel.getBoundingClientRect();
  const beside = left >= byId("overview").getBoundingClientRect().right;
  if (!beside || top < 0 || top > innerHeight / 2)
    panel.scrollIntoView({ block: beside ? "nearest" : "start" });
}
