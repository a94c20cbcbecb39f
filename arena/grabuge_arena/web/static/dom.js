"use strict";
// Making elements. Text only ever enters the page as text nodes and attribute values.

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

/** Call `draw` now, when a control changes, and when the browser has restored them after Back, which fires no input. */
function drawFrom(controls, draw) {
  for (const control of controls) control.oninput = draw;
  addEventListener("pageshow", draw);
  draw();
}

/** The names of one team's bots, each once. */
function sideName(seats, team) {
  return [...new Set(seats.filter((_, seat) => seat % 2 === team))].sort().join(" + ");
}

/** The pairs after the `#` of the page's address. */
const linked = () => new URLSearchParams(location.hash.slice(1));
