// A game's frames, wound forwards and back. The places are those of frames.py.

const CENTRE = 0;
const STOCK = 1;
const MAGAZINE_TOPS = 2;
const MAGAZINE_SIZES = 4;
const PILES = "abcd";
const handOf = (seat) => 6 + (1 + PILES.length) * seat;

class Tape {
  constructor(game) {
    this.game = game;
    this.moves = [];
    this.sizes = [0, 1].map((team) => [game.deal[MAGAZINE_SIZES + team]]);
    const frame = [...game.deal];
    for (const [turn, seat, time, moves, info = [], say = null] of game.replies) {
      moves.forEach(([token, words, changes, card, from, to], index) => {
        const undo = changes.map(([place]) => [place, frame[place]]);
        for (const [place, value] of changes) frame[place] = value;
        const talk = index ? { info: [], say: null } : { info, say };
        this.moves.push({ turn, seat, time, token, words, changes, undo, card, from, to, ...talk });
        this.sizes.forEach((sizes, team) => sizes.push(frame[MAGAZINE_SIZES + team]));
      });
    }
    this.moments = game.moments.map(([at, seat, kind, title, words]) => ({ at, seat, kind, title, words }));
    this.frame = [...game.deal];
    this.at = 0; // how many moves have been made
  }

  /** The move that led to this frame: none at the deal. */
  get move() {
    return this.moves[this.at - 1];
  }

  get ended() {
    return this.at === this.moves.length;
  }

  seek(number) {
    const goal = Math.max(0, Math.min(this.moves.length, number));
    while (this.at !== goal) {
      const changes = this.at < goal ? this.moves[this.at++].changes : this.moves[--this.at].undo;
      for (const [place, value] of changes) this.frame[place] = value;
    }
  }

  /** The moments that a seat's view may show, since each gives away a hand. */
  momentsOf(viewer) {
    return this.moments.filter(({ seat }) => viewer === null || viewer === seat);
  }

  /** The nearest frame between two turns, ahead (1) or behind (-1). */
  turnEdge(direction) {
    let at = this.at + direction;
    while (this.moves[at] && this.moves[at].turn === this.moves[at - 1]?.turn) at += direction;
    return at;
  }
}
