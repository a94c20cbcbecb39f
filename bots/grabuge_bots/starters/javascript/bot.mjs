// A Grabuge bot. Its play is all in `choose`; the rest speaks the protocol.
// Standard output belongs to the referee, so log with console.error.

import { createInterface } from "node:readline";

const RANKS = "-A23456789TJQK"; // A card is its index here: the ace is 1, and the king 13.
const PILES = "abcd";

// ---- Your bot ----------------------------------------------------------------------------------

// The option Stack: a pile counts as this much shorter if a discard would continue it, as a 7
// does a 7 or an 8. Try --option Stack=5, or let `grabuge-arena tune` find a value.
const options = { Stack: 0 };

/**
 * Returns one of `legal`, or several moves with spaces between.
 *
 * m plays the magazine's card to the centre, h7 a seven from the hand, and t2b the top of
 * seat 2's pile b. d7a discards a seven on your pile a, and end ends the turn.
 *
 * @param {ReturnType<typeof parseGame>} game
 * @param {ReturnType<typeof parsePosition>} position
 * @param {string[]} legal
 * @param {number} timeMs
 */
function choose(game, position, legal, timeMs) {
  // Plays come before discards in `legal`, and the magazine's is the first of all.
  if (!legal[0].startsWith("d")) {
    console.log("info the first play"); // A replay shows this beside the move.
    return legal[0];
  }

  // Nothing can be played, so discard the highest card on the shortest pile.
  const card = position.hand.at(-1);
  const costs = position.tables[position.seat].map(
    (pile) => pile.length - ([card, card + 1].includes(pile.at(-1)) ? options.Stack : 0),
  );
  const pile = costs.indexOf(Math.min(...costs));
  console.log(`info pile cost ${costs[pile]}`);
  return `d${RANKS[card]}${PILES[pile]}`;
}

// ---- The protocol ------------------------------------------------------------------------------

/** The settings of one game. A process plays many games, in different seats. */
function parseGame(values) {
  return {
    players: Number(values.get("players")),
    seat: Number(values.get("seat")), // Even seats are team 0, and odd seats team 1.
    dealer: Number(values.get("dealer")),
    decks: Number(values.get("decks")),
    magazine: Number(values.get("magazine")), // the cards dealt to each magazine
    discard: values.get("discard"), // "many", or "one" if a turn ends with its first discard
    limit: Number(values.get("limit")), // the last turn
    talk: values.get("talk"),
    seed: Number(values.get("seed")), // Seed your random choices with it, and games will repeat.
  };
}

/** All that the seat can see. */
function parsePosition(values) {
  const list = (key) => values.get(key).split(",");
  return {
    seat: Number(values.get("seat")),
    turn: Number(values.get("turn")),
    phase: values.get("phase"), // "play", "discard" or "penalty"
    hand: parseCards(values.get("hand")), // ascending
    centre: parseCards(values.get("centre")), // the top card of each pile, ascending
    magazines: list("magazines").map(parseMagazine), // by team
    // by seat, then pile, each from bottom to top
    tables: list("tables").map((piles) => piles.split("/").map(parseCards)),
    hands: list("hands").map(Number), // how many cards each seat holds
    stock: Number(values.get("stock")),
    idle: Number(values.get("idle")),
  };
}

/** The first team to play all of its magazine wins. */
function parseMagazine(text) {
  const [top, size] = text.split(":");
  return { top: RANKS.indexOf(top), size: Number(size) };
}

function parseCards(text) {
  return text === "-" ? [] : [...text].map((rank) => RANKS.indexOf(rank));
}

function pairs(words) {
  const values = new Map();
  for (let i = 1; i < words.length; i += 2) values.set(words[i - 1], words[i]);
  return values;
}

let game, position;
let legal = [];

createInterface({ input: process.stdin }).on("line", (line) => {
  const [word, ...rest] = line.trim().split(/\s+/);
  switch (word) {
    case "grabuge":
      console.log("id name mine");
      console.log("option name Stack type spin default 0 min 0 max 20");
      console.log("grabugeok 1");
      break;
    case "setoption":
      options[pairs(rest).get("name")] = Number(pairs(rest).get("value"));
      break;
    case "newgame":
      game = parseGame(pairs(rest));
      break;
    case "isready":
      console.log("readyok");
      break;
    case "position":
      position = parsePosition(pairs(rest));
      break;
    case "legal":
      legal = rest;
      break;
    case "go": {
      if (!legal.length || !position) {
        console.error(`no "${legal.length ? "position" : "legal"}" line came before "go"`);
        break;
      }
      const values = pairs(rest);
      const moves = choose(game, position, legal, Number(values.get("time")));
      console.log(`bestmove ${values.get("id")} ${moves}`);
      legal = [];
      break;
    }
    case "quit":
      process.exit(0);
    // Any other line may be ignored. `seen` tells every move made, if you want a memory.
  }
});
