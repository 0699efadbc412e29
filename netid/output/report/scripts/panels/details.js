// Which panel is shown, and the panel of a search.

const MOST_MATCHES = 100; // of a search; beyond them, typing is quicker than reading
const MOST_SUGGESTED = 6; // under the search box of a narrow screen, where the panel is out of sight

const nodeLink = (node) => linkButton(node.label, () => goTo(node));
const matchTitle = (found) =>
  `${found.length ? counted(found.length, "channel") : "No channel"} ${found.length > 1 ? "match" : "matches"} “${state.query}”`;

function showMatches(found) {
  const items = found
    .slice(0, MOST_MATCHES)
    .map((node) =>
      listItem(
        node.label,
        node.unmeasured
          ? ""
          : `${counted(incoming(node).length, "driver")}, ${counted(outgoing(node).length, "follower")}`,
        () => goTo(node),
      ),
    );
  showPanel({
    title: matchTitle(found),
    lead: found.length
      ? "Choose one, or go on typing."
      : "Try a shorter part of the name. Letter case does not count.",
    first: element("ul", items, { className: "items" }),
    note: found.length > MOST_MATCHES && `The first ${MOST_MATCHES} are listed.`,
  });
}

function showSuggestions() {
  const found = nodes.filter(matches);
  const buttons = found
    .slice(0, MOST_SUGGESTED)
    .map((node) => element("button", node.label, { onclick: () => goTo(node) }));
  const rest = found.length > MOST_SUGGESTED && linkButton(`All ${found.length}`, revealPanel);
  byId("suggestions").replaceChildren(
    ...flattened(state.query && [found.length ? buttons : matchTitle(found), rest]),
  );
}

function showDetails() {
  const { chosen, query } = state;
  const strongest = edges.find((edge) => !edge.required);
  showSuggestions();
  if (chosen) ({ node: showNode, edge: showEdge, tie: showTie, possible: showPossible })[chosen.type](chosen);
  else if (query) showMatches(nodes.filter(matches));
  else if (strongest)
    showEdge(strongest, "This is the strongest edge that was found. Choose any other, or a channel.");
  else showNode(nodes.find((node) => node.unmeasured) ?? nodes[0], "Choose any other channel.");
}
