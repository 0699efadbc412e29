// The sliders and boxes that thin the graph.

// A slider steps through the values that the edges have, so that each step hides some.
function connectSlider(slider, text, onChange) {
  const values = edges.map((edge) => edge[slider.name] ?? 0);
  const rounded = slider.name === "probability" ? values.map((value) => Math.min(value, SURE)) : values;
  const stops = [0, ...[...new Set(rounded)].sort((a, b) => a - b).slice(1)];
  Object.assign(slider, { min: 0, max: stops.length - 1, value: 0 });
  slider.parentElement.hidden = stops.length < 2;
  slider.read = () => {
    filters[slider.name] = stops[slider.value];
    slider.ariaValueText = slider.nextElementSibling.value = filters[slider.name]
      ? text(filters[slider.name])
      : "0";
  };
  slider.oninput = () => {
    slider.read();
    onChange();
  };
}

function setFilters(values) {
  for (const [name, value] of Object.entries(values)) {
    const input = byId("filters").elements[name];
    input[input.type === "range" ? "value" : "checked"] = value;
    input.read();
  }
}

// A large graph opens without its unlinked channels, and one without edges with its ties.
function connectFilters(onChange) {
  const { probability, weight, unlinked, tie, possible } = byId("filters").elements;
  connectSlider(probability, chance, onChange);
  connectSlider(weight, weightText, onChange);
  for (const box of [unlinked, tie, possible]) {
    box.read = () => (filters[box.name] = box.checked);
    box.onchange = () => {
      box.read();
      lookAt([...(spotlight()?.nodes ?? visible().nodes)]);
      onChange();
    };
  }
  const linked = edges.length + data.ties.length > 0;
  setFilters({
    probability: 0,
    weight: 0,
    unlinked: nodes.length <= MANY || !linked,
    tie: !edges.length,
    possible: false,
  });
}
