// Drawing one frame as a card table.

const PILE_DEPTH = 5; // the cards of a table pile that there is room to fan out

const rankName = (card) => (card === "T" ? "10" : card);
const rankNames = (cards) => [...cards].map(rankName).join(" ");
const faceUp = (card) => html("span", "card", rankName(card));
const faceDown = () => html("span", "card back");
const counter = (name, size) => html("p", "count", name, html("span", {}, html("b", {}, size), " left"));

/** `viewer` is the seat whose knowledge is shown, or null for every hand. */
function drawTable(felt, tape, viewer) {
  const { frame, move, game } = tape;
  const places = new Map();

  function place(number, kind, label, cards) {
    const node = html("div", { class: kind, role: "img", "aria-label": label }, ...cards);
    places.set(number, node);
    return node;
  }

  function pile(number, letter) {
    const cards = frame[number];
    const shown = cards.length > PILE_DEPTH ? cards.slice(1 - PILE_DEPTH) : cards;
    const nodes = [...shown].map(faceUp);
    if (shown !== cards) nodes.unshift(html("span", "card more", `+${cards.length - shown.length}`));
    const label = `Pile ${letter}, bottom to top: ${rankNames(cards) || "empty"}`;
    const node = place(number, "pile", label, cards ? nodes : [html("span", "card slot")]);
    node.title = label;
    node.dataset.letter = letter;
    return node;
  }

  function seatAt(name, seat) {
    const cards = frame[handOf(seat)];
    const open = viewer === null || viewer === seat;
    const label = `Hand: ${open ? rankNames(cards) || "empty" : `${cards.length} hidden`}`;
    const hand = place(handOf(seat), "hand", label, [...cards].map(open ? faceUp : faceDown));
    const piles = [...PILES].map((letter, index) => pile(handOf(seat) + 1 + index, letter));
    const moving = (move ?? tape.moves[0]).seat === seat ? " moving" : "";
    const tags = seat === game.dealer ? [html("span", "dealer", "dealer")] : [];
    return html(
      "div",
      { class: `seat seat${seat} team${seat % 2}${moving}`, role: "group", "aria-label": `Seat ${seat}` },
      html("p", "plate", html("span", "number", seat), html("span", { class: "who", title: name }, name), ...tags),
      hand,
      html("div", "piles", ...piles),
    );
  }

  function magazine(team) {
    const [top, size] = [frame[MAGAZINE_TOPS + team], frame[MAGAZINE_SIZES + team]];
    const label = `Team ${team}'s magazine: ${top ? `${rankName(top)} on top` : "empty"}`;
    const cards = [top ? faceUp(top) : html("span", "card slot")];
    return html(
      "div",
      `magazine team${team}`,
      place(MAGAZINE_TOPS + team, size > 1 ? "stack deep" : "stack", label, cards),
      counter("magazine", size),
    );
  }

  const tops = frame[CENTRE];
  // A finished pile goes under the stock. Its king is shown on the way, for this one frame.
  const stock = move?.to === STOCK ? faceUp(move.card) : frame[STOCK] ? faceDown() : html("span", "card slot");
  const middle = html(
    "div",
    "middle",
    magazine(0),
    place(CENTRE, "centre", `Centre: ${rankNames(tops) || "empty"}`, [...tops].map(faceUp)),
    html(
      "div",
      "stock",
      place(STOCK, "stack", "Stock", [stock]),
      counter("stock", frame[STOCK]),
    ),
    magazine(1),
  );
  felt.className = `felt seats${game.seats.length}`;
  felt.replaceChildren(...game.seats.map(seatAt), middle);

  if (!move?.card) return null;
  const target = places.get(move.to);
  const card = move.to === CENTRE ? target.children[tops.indexOf(move.card)] : target.lastChild;
  card.classList.add("moved");
  places.get(move.from).classList.add("source");
  return { card, source: places.get(move.from) };
}

/** Slide the moved card in from the place that it left. */
function flyCard({ card, source }, duration) {
  const [from, to] = [source, card].map((node) => node.getBoundingClientRect());
  const across = from.left + from.width / 2 - to.left - to.width / 2;
  const start = `translate(${across}px, ${from.top - to.top}px)`;
  card.animate({ transform: [start, "none"] }, { duration, easing: "ease-out" });
}

function pilesAsText({ game, frame }) {
  const lines = game.seats.flatMap((_, seat) =>
    [...PILES].map((letter, index) => [`seat ${seat} ${letter}`, frame[handOf(seat) + 1 + index]]),
  );
  const full = lines.filter(([, cards]) => cards).map(([name, cards]) => `${name}  ${rankNames(cards)}`);
  return full.length ? ["Bottom to top:", ...full].join("\n") : "All are empty.";
}
