// Text from the profile reaches the page only as text nodes, never as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) node.append(child);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function show(id, ...children) {
  const node = document.getElementById(id);
  node.replaceChildren();
  filled(node, {}, children);
}

const count = (value) => value.toLocaleString("en");
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const brief = (value) => (value < 100000 ? count(value) : compact(value));
const percent = (part, whole) => (whole ? `${Math.round((100 * part) / whole)}%` : "-");
const plural = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
const range = (begin, end) => Array.from({ length: end - begin }, (_, i) => begin + i);
const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const most = (items, valueOf) => items.reduce((top, item) => Math.max(top, valueOf(item)), 0);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
