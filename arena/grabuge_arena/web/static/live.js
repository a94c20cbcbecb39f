// Keeping an open page up to date, and the projector view. Nothing here touches the viewer.

const POLL = 5000; // milliseconds
const BOARD_ROWS = 16; // in one column of the projector view, and twice that on an upright screen
const shownMarkup = new Map();

function localiseDates(root) {
  for (const node of root.querySelectorAll("time")) node.textContent = localDates.format(new Date(node.dateTime));
}

/** Replace a part with markup from our templates, keeping its scrolling and its focus. */
function replacePart(id, markup) {
  if (shownMarkup.get(id) === markup) return;
  shownMarkup.set(id, markup);
  const part = byId(id);
  const nameOf = (node) => node.href ?? node.getAttribute("aria-label");
  const scrolled = [...part.querySelectorAll(".scroll")].map((node) => [node.scrollLeft, node.scrollTop]);
  const focused = part.contains(document.activeElement) && nameOf(document.activeElement);
  part.innerHTML = markup;
  part.querySelectorAll(".scroll").forEach((node, index) => node.scrollTo(...(scrolled[index] ?? [0, 0])));
  [...part.querySelectorAll("a, .scroll")].find((node) => nameOf(node) === focused)?.focus({ preventScroll: true });
  localiseDates(part);
}

/** Change the page, and keep a replay or a list that is in sight where it is. Not every browser would. */
function keepingPlace(change) {
  const held = ["viewer", "list"].map(byId).find(inSight);
  const top = held?.getBoundingClientRect().top;
  change();
  if (held) scrollBy(0, held.getBoundingClientRect().top - top);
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
        stamp.key = await update();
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

/** No name is cut short: one that is too long takes two lines, and then smaller letters. */
function fitBoard() {
  const names = byId("board").querySelectorAll(".who");
  const columns = Math.max(1, Math.ceil(names.length / BOARD_ROWS / (innerHeight > innerWidth ? 2 : 1)));
  byId("board").style.setProperty("--columns", columns);
  byId("board").style.setProperty("--rows", Math.max(8, Math.ceil(names.length / columns)));
  for (const name of document.body.classList.contains("projector") ? names : []) {
    for (let size = 1; size > 0.3; size -= 0.05) {
      name.style.fontSize = `${size}em`;
      if (name.scrollWidth <= name.clientWidth && name.offsetHeight <= name.parentNode.clientHeight) break;
    }
  }
}
