// Reading the data files of page.py, from inside the page or from beside it.

const PATIENCE = 30000; // milliseconds for one file
const inside = new Map([...document.querySelectorAll("[data-file]")].map((node) => [node.dataset.file, node]));

/** Each data file calls this. */
function deliver(...parts) {
  document.currentScript.parts = parts;
}

function unpack(part) {
  const bytes = Uint8Array.from(atob(part), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** The values in a file. The time in its address gets past every cache. */
async function loadData(path) {
  if (inside.has(path)) return Promise.all(inside.get(path).textContent.split(" ").map(unpack));
  const script = html("script", { src: `${path}?${Date.now()}` });
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    setTimeout(resolve, PATIENCE);
    document.head.append(script);
  });
  script.remove();
  if (!script.parts) throw new Error(`${path} can't be loaded`);
  return Promise.all(script.parts.map(unpack));
}
