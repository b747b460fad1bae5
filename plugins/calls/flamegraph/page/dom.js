// Text from the trace reaches the page only as text nodes, properties and `fillText`.

const element = (id) => document.getElementById(id);

// A child that is a string becomes a text node.
function create(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

function swatch(color) {
  const created = create("span", { className: "swatch" });
  created.style.background = color;
  return created;
}
