// Choosing and searching: what changes in the state, the address and the view.

const isNode = (item) => item?.type === "node";

function refresh() {
  showTables();
  redraw();
}

// Look at what stands out, unless the graph is small and all of that is in view already.
function follow() {
  const lit = [...(spotlight()?.nodes ?? [])];
  if (!lit.length) lookAt(visible().nodes);
  else if (nodes.length > MANY) lookAt(lit);
  else if (!lit.every((node) => inFrame(toScreen(node)))) lookAt([...new Set([...lit, ...visible().nodes])]);
}

// A link keeps the tables as they are, if it is in them, so that the reader can go through their rows.
function setChoice(chosen) {
  if (!chosen || isNode(chosen) || !inScope(chosen)) {
    Object.assign(state, { scope: isNode(chosen) ? chosen : null, query: "" });
    byId("search").value = "";
  }
  state.chosen = chosen;
}

// One match, or a whole name, chooses that channel.
function setQuery(query) {
  state.query = query;
  const found = query ? nodes.filter(matches) : [];
  state.chosen = state.scope =
    found.length === 1 ? found[0] : (found.find((node) => node.label.toLowerCase() === query) ?? null);
}

function addressOf({ chosen, query }) {
  if (!chosen) return query ? { search: query } : {};
  return isNode(chosen)
    ? { channel: chosen.label }
    : { [chosen.type]: chosen.source.label, to: chosen.target.label };
}

function choose(item) {
  setChoice(item);
  remember(addressOf(state));
  showDetails();
  refresh();
  if (item) revealPanel();
}

// Choose from a list or a table: the view goes to the choice, which it need not for a click in the graph.
function goTo(item) {
  choose(item);
  follow();
}

function search() {
  const before = state.chosen;
  setQuery(typed(byId("search")));
  remember(addressOf(state), true);
  showSuggestions();
  if (!before || state.chosen !== before) showDetails();
  refresh();
  follow();
}

// Names that are not in this network choose nothing.
function restore(address) {
  const named = (name) => nodes.find((node) => node.label === address.get(name));
  const link = named("to")?.links.find(
    ({ type, source, target }) => source === named(type) && target === named("to"),
  );
  setChoice(link ?? named("channel") ?? null);
  if (address.has("search")) {
    byId("search").value = address.get("search");
    setQuery(typed(byId("search")));
  }
  showDetails();
  refresh();
  follow();
}

function showAll() {
  setFilters({ probability: 0, weight: 0, unlinked: true });
  choose(null);
  lookAt(nodes);
}
