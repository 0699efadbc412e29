// Making elements. Users' text enters a page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

// Children may be nested in lists; those that are false, null or empty are left out.
const flattened = (children) => [children].flat(Infinity).filter(Boolean);

function element(tag, children = [], properties = {}) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...flattened(children));
  return made;
}

const styled = (className, children) => element("span", children, { className });
const linkButton = (children, onclick) =>
  element("button", children, { className: "link", type: "button", onclick });
const listed = (items, joint = ", ") => items.flatMap((item, index) => (index ? [joint, item] : [item]));
const meter = (share, color) =>
  element("span", [], { className: "meter", style: `--share: ${100 * share}%; color: ${color}` });
const typed = (input) => input.value.trim().toLowerCase();

// A row of a list that is one large target: a name, a few words, and perhaps a meter.
const listItem = (name, words, onclick, bar) =>
  element(
    "li",
    element("button", [styled("link", name), styled("hint", words), bar], { className: "item", onclick }),
  );
