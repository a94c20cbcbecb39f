// A game's frames, wound forwards and back. frames.py says what each event does to the places.

const PILES = "abcd";

class Tape {
  constructor(game, effects) {
    this.game = game;
    this.frames = [game.deal];
    this.moves = [];
    game.turns.forEach(([seat, time, moves], index) => {
      for (const events of moves.split("|")) {
        const move = { turn: index + 1, seat, time, token: "", words: "makes no move", info: [], say: null };
        const frame = { ...this.frames.at(-1) };
        (events ? events.split(" ") : []).forEach((event, later) => {
          const [name, cards] = event.split("=");
          const [token, words, changes, flight] = effects[name];
          for (const [place, pattern, now] of changes) frame[place] = frame[place].replace(new RegExp(pattern), now ?? cards);
          if (later) move.words += `${Number(name[0]) === seat ? "," : `; seat ${name[0]}`} ${words}`;
          else Object.assign(move, { token, words, flight });
        });
        this.moves.push(move);
        this.frames.push(frame);
      }
    });
    for (const [index, info, say] of game.talk) Object.assign(this.moves[index], { info, say });
    this.notes = (game.notes ?? []).map((note) => ({
      ...note,
      seat: Number(note.line[0][0]),
      line: note.line.map((event) => effects[event]).map(([token, words, , flight]) => ({ token, words, flight })),
    }));
    this.at = 0; // how many moves have been made
  }

  get frame() {
    return this.frames[this.at];
  }

  /** The move that led to this frame: none at the deal. */
  get move() {
    return this.moves[this.at - 1];
  }

  get ended() {
    return this.at === this.moves.length;
  }

  seek(number) {
    this.at = Math.max(0, Math.min(this.moves.length, number));
  }

  /** The notes on moments that a seat's view may show, since each gives away a hand. */
  notesOf(viewer) {
    return this.notes.filter(({ owner }) => viewer === null || viewer === owner);
  }

  /** The note that the table shows. */
  noteOf(viewer) {
    return this.notesOf(viewer).find(({ at }) => at === this.at);
  }

  /** The nearest frame between two turns, ahead (1) or behind (-1). */
  turnEdge(direction) {
    let at = this.at + direction;
    while (this.moves[at] && this.moves[at].turn === this.moves[at - 1]?.turn) at += direction;
    return at;
  }
}
