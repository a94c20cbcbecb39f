// Drawing one frame as a card table.

const PILE_DEPTH = 5; // the cards of a table pile that there is room to fan out

const rankName = (card) => (card === "T" ? "10" : card);
const rankNames = (cards) => [...cards].map(rankName).join(" ");
const faceUp = (card) => html("span", { class: "card", "data-card": card }, rankName(card));
const faceDown = () => html("span", "card back");
const counter = (name, size) => html("p", "count", name, html("span", {}, html("b", {}, size), " left"));

/** `viewer` is the seat whose knowledge is shown, or null for every hand. Gives the card that moved, and from where. */
function drawTable(felt, tape, viewer) {
  const { frame, move, game } = tape;
  const note = tape.noteOf(viewer);
  const [moved, from, to] = move?.flight ?? [];
  const marked = note?.seat ?? (move ?? tape.moves[0]).seat;
  const places = new Map();

  function place(name, kind, label, cards) {
    places.set(name, html("div", { class: kind, role: "img", "aria-label": label, title: label }, ...cards));
    return places.get(name);
  }

  function pile(seat, letter) {
    const cards = frame[`pile${seat}${letter}`];
    const shown = cards.length > PILE_DEPTH ? cards.slice(1 - PILE_DEPTH) : cards;
    const nodes = [...shown].map(faceUp);
    if (shown !== cards) nodes.unshift(html("span", "card more", `+${cards.length - shown.length}`));
    const label = `Pile ${letter}, bottom to top: ${rankNames(cards) || "empty"}`;
    return filled(place(`pile${seat}${letter}`, "pile", label, cards ? nodes : [html("span", "card slot")]), { "data-letter": letter }, []);
  }

  function seatAt(name, seat) {
    const cards = frame[`hand${seat}`];
    const open = viewer === null || viewer === seat;
    const label = `Hand: ${open ? rankNames(cards) || "empty" : `${cards.length} hidden`}`;
    const plate = [html("span", "number", seat), html("span", { class: "who", title: name }, name), html("span", "team", `team ${seat % 2}`)];
    return html(
      "div",
      { class: `seat seat${seat} team${seat % 2}${marked === seat ? " moving" : ""}`, role: "group", "aria-label": `Seat ${seat}` },
      html("p", "plate", ...plate),
      place(`hand${seat}`, "hand", label, [...cards].map(open ? faceUp : faceDown)),
      html("div", "piles", ...[...PILES].map((letter) => pile(seat, letter))),
    );
  }

  function magazine(team) {
    const cards = frame[`magazine${team}`];
    const label = `Team ${team}'s magazine: ${cards ? `${rankName(cards.at(-1))} on top` : "empty"}`;
    const top = place(`magazine${team}`, cards.length > 1 ? "stack deep" : "stack", label, [cards ? faceUp(cards.at(-1)) : html("span", "card slot")]);
    return html("div", `magazine team${team}`, top, counter(`team ${team}'s magazine`, cards.length));
  }

  // A finished pile goes under the stock. Its king is shown on the way, for this one frame.
  const stock = to === "stock" ? faceUp(moved) : frame.stock ? faceDown() : html("span", "card slot");
  const middle = html(
    "div",
    "middle",
    magazine(0),
    place("centre", "centre", `Centre: ${rankNames(frame.centre) || "empty"}`, [...frame.centre].map(faceUp)),
    html("div", "stock", place("stock", "stack", "Stock", [stock]), counter(to === "stock" ? "full pile to the stock" : "stock", frame.stock.length)),
    magazine(1),
  );
  felt.className = `felt seats${game.seats.length}`;
  felt.replaceChildren(...game.seats.map(seatAt), middle);

  const last = (name, selector) => [...places.get(name).querySelectorAll(selector)].at(-1);
  if (note) {
    note.line.forEach(({ flight }, index) => {
      const card = flight && (last(flight[1], `[data-card="${flight[0]}"]:not([data-step])`) ?? last(flight[1], ".more"));
      if (card) card.dataset.step ??= index + 1;
    });
  }
  if (note || !moved) return null;
  const card = last(to, `[data-card="${moved}"]`);
  card.classList.add("moved");
  places.get(from).classList.add("source");
  return { card, source: places.get(from) };
}

/** Slide the moved card in from the place that it left. */
function flyCard({ card, source }, duration) {
  const [from, to] = [source, card].map((node) => node.getBoundingClientRect());
  const across = from.left + from.width / 2 - to.left - to.width / 2;
  const start = `translate(${across}px, ${from.top - to.top}px)`;
  card.animate({ transform: [start, "none"] }, { duration, easing: "ease-out" });
}

function pilesAsText({ frame }) {
  const full = Object.entries(frame).filter(([name, cards]) => name.startsWith("pile") && cards);
  const lines = full.map(([name, cards]) => `seat ${name[4]} ${name[5]}  ${rankNames(cards)}`);
  return lines.length ? ["Bottom to top:", ...lines].join("\n") : "All are empty.";
}
