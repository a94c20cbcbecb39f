"use strict";
// Making elements, and the address. Text only ever enters the page as text nodes and attribute values.

const byId = (id) => document.getElementById(id);
const grouped = (number) => number.toLocaleString("en");
const calm = matchMedia("(prefers-reduced-motion: reduce)");

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** An HTML element. `attributes` may be just its class. */
function html(tag, attributes, ...children) {
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  return filled(document.createElement(tag), named, children);
}

function svg(tag, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The children of a node that may be wrapped after a name's separators. */
const wrappable = (name) => name.split(/(?<=_)|(?<=\.)(?!\d)/).flatMap((part) => [part, html("wbr", {})]);

/** The names of one team's bots, each once. */
function sideName(seats, team) {
  return [...new Set(seats.filter((_, seat) => seat % 2 === team))].sort().join(" + ");
}

/** The share of a node, or of the window if that is lower, that is in sight. */
function inSight(node) {
  const { top, bottom, height } = node.getBoundingClientRect();
  return height && Math.max(0, Math.min(bottom, innerHeight) - Math.max(top, 0)) / Math.min(height, innerHeight);
}

/** The pairs after the `#`, as in #standings&bot=NAME&game=ID&move=7. A key with no value names a section. */
const linked = (hash = location.hash) => new URLSearchParams(hash.slice(1));
const sectionOf = (link) => [...link].find(([, value]) => !value)?.[0];

/** The address with another section, or none, and with these pairs changed. A null takes one out. */
function addressWith(section, changes = {}) {
  const pairs = Object.entries({ ...Object.fromEntries(linked()), ...changes }).filter(([, value]) => (value ?? "") !== "");
  return `#${[section, new URLSearchParams(pairs)].filter((part) => part && String(part)).join("&")}`;
}
