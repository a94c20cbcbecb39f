// Loading the data files of site/data.py, and showing dates in the reader's own time.

const PATIENCE = 30000; // milliseconds for one file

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
  const script = html("script", { src: `${path}?${Date.now()}` });
  let timer;
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    timer = setTimeout(resolve, PATIENCE);
    document.head.append(script);
  });
  clearTimeout(timer);
  script.remove();
  if (!script.parts) throw new Error(`${path} can't be loaded`);
  return Promise.all(script.parts.map(unpack));
}

const localDates = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

function localiseDates(root) {
  for (const node of root.querySelectorAll("time")) node.textContent = localDates.format(new Date(node.dateTime));
}
