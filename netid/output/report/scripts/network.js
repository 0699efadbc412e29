// Start the page of a network.

const ZOOM_STEP = 1.5;

function measureFrame() {
  Object.assign(view, { width: byId("graph").clientWidth, height: byId("graph").clientHeight });
}

// A phone's keyboard and bars change the height alone, which must not undo the reader's zoom.
function onResize() {
  const before = view.width;
  measureFrame();
  if (view.width !== before) {
    lookAt(visible().nodes);
    follow();
  }
  redraw();
}

connectWords();
connectFilters(refresh);
connectPointers(choose);
makeTables();
measureFrame();
stretchToFrame();
lookAt(visible().nodes);
followAddress(restore);
new ResizeObserver(onResize).observe(byId("frame"));
byId("search").oninput = search;
byId("search").onkeydown = ({ key }) => {
  if (key === "Enter") revealPanel();
};
byId("show-all").onclick = showAll;
byId("save-graph").onclick = saveGraph;
for (const [id, factor] of [
  ["zoom-in", ZOOM_STEP],
  ["zoom-out", 1 / ZOOM_STEP],
]) {
  byId(id).onclick = () => {
    moveView(factor);
    redraw();
  };
}
if (state.chosen) revealPanel();
