// Keeping an open page up to date. Nothing here touches the viewer.

const POLL = 5000; // milliseconds
const shownMarkup = new Map();

/** Replace a part with markup from our templates, keeping its scrolling and its focus. */
function replacePart(id, markup) {
  if (shownMarkup.get(id) === markup) return;
  shownMarkup.set(id, markup);
  const part = byId(id);
  const scrolled = [...part.querySelectorAll(".scroll")].map((node) => [node.scrollLeft, node.scrollTop]);
  const focused = part.contains(document.activeElement) ? document.activeElement.href : null;
  part.innerHTML = markup;
  part.querySelectorAll(".scroll").forEach((node, index) => node.scrollTo(...(scrolled[index] ?? [0, 0])));
  [...part.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
  localiseDates(part);
}

/** Change the page, and keep a replay that is in sight where it is. Not every browser would. */
function keepingPlace(change) {
  const place = () => byId("viewer").getBoundingClientRect();
  const { top, bottom } = place();
  change();
  if (bottom > 0 && top < innerHeight) scrollBy(0, place().top - top);
}

/** Ask for the small stamp now and then, and await `update` whenever `stamp` is behind it. */
function keepUp(stamp, update) {
  let failures = 0;
  async function poll() {
    try {
      const [latest] = await loadData("stamp.js");
      if (latest.format !== stamp.format) {
        // Another release has published, whose files this script can't read.
        if (!byId("viewer").classList.contains("playing")) location.reload();
      } else if (latest.key !== stamp.key) {
        await update();
      }
      failures = 0;
    } catch {
      failures++;
    }
    byId("offline").hidden = failures < 3;
  }
  async function repeat() {
    if (!document.hidden) await poll();
    setTimeout(repeat, POLL);
  }
  setTimeout(repeat, POLL);
}
