// The replay viewer's controls, keys and links.

class Viewer {
  /** `keys` is the element on which key presses count. */
  constructor(keys) {
    this.root = byId("viewer");
    this.tape = null;
    this.seat = null; // whose knowledge is shown; null for every hand
    this.timer = null;
    const actions = {
      first: () => this.go(0),
      "turn-back": () => this.go(this.tape.turnEdge(-1)),
      back: () => this.go(this.tape.at - 1),
      play: () => (this.timer ? this.pause() : this.play()),
      forward: () => this.go(this.tape.at + 1),
      "turn-forward": () => this.go(this.tape.turnEdge(1)),
      last: () => this.go(Infinity),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("scrub").oninput = ({ target }) => this.go(target.valueAsNumber);
    byId("view").onchange = ({ target }) => this.lookFrom(target.value);
    byId("log").onclick = byId("marks").onclick = ({ target }) => {
      const line = target.closest("[data-move]");
      if (line) this.go(Number(line.dataset.move));
    };
    byId("race").onpointerdown = byId("race").onpointermove = (event) => {
      if (event.buttons !== 1) return;
      const { left, width } = byId("race").getBoundingClientRect();
      this.go(Math.round((this.tape.moves.length * (event.clientX - left)) / width));
    };
    keys.addEventListener("keydown", (event) => this.press(event, actions));
    addEventListener("hashchange", () => {
      this.pause();
      clearTimeout(this.linkTimer); // or it would overwrite the link that was followed
    });
  }

  press(event, actions) {
    const { key, shiftKey, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || target.matches("select")) return;
    if (key === " " && target.matches("button, summary")) return;
    const action = {
      ArrowLeft: shiftKey ? actions["turn-back"] : actions.back,
      ArrowRight: shiftKey ? actions["turn-forward"] : actions.forward,
      Home: actions.first,
      End: actions.last,
      " ": actions.play,
      m: () => this.goToMoment(shiftKey ? -1 : 1),
      v: () => this.lookFrom(String((this.seat ?? -1) + 1)),
    }[key.length === 1 ? key.toLowerCase() : key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** Show a game at the `move` and `seat` of `link`. `wire` is a forfeit's last traffic. */
  open(game, link, wire) {
    this.close();
    this.tape = new Tape(game);
    this.wire = wire;
    const side = (team) => html("span", `side team${team}`, sideName(game.seats, team));
    byId("sides").replaceChildren(side(0), html("span", "soft", " v "), side(1));
    byId("game-id").textContent = `Game ${game.id}`;
    const views = game.seats.map((name, seat) => new Option(`What seat ${seat} knew: ${name}`, seat));
    byId("view").replaceChildren(new Option("All hands", ""), ...views);
    byId("scrub").max = this.tape.moves.length;
    this.moveCursor = drawRace(byId("race"), this.tape);
    this.root.hidden = false;
    this.setSeat(link.get("seat"));
    this.tape.seek(Math.trunc(Number(link.get("move"))) || 0);
    this.draw();
  }

  close() {
    this.pause();
    clearTimeout(this.linkTimer);
    this.root.hidden = true;
  }

  setSeat(text) {
    this.seat = /^\d$/.test(text) && Number(text) < this.tape.game.seats.length ? Number(text) : null;
    byId("view").value = this.seat ?? "";
    drawMarks(byId("marks"), this.tape, this.seat);
  }

  lookFrom(seat) {
    this.setSeat(seat);
    this.draw();
    this.remember();
  }

  go(number) {
    this.pause();
    this.show(number);
  }

  /** The nearest moment ahead (1) or behind (-1), if there is one. */
  goToMoment(direction) {
    const beyond = this.tape.momentsOf(this.seat).filter(({ at }) => direction * (at - this.tape.at) > 0);
    if (beyond.length) this.go(beyond.at(direction > 0 ? 0 : -1).at);
  }

  show(number) {
    const before = this.tape.at;
    this.tape.seek(number);
    const flight = this.draw();
    if (flight && this.tape.at === before + 1 && !calm.matches) {
      flyCard(flight, Math.min(260, 0.7 * byId("speed").value));
    }
    this.remember();
  }

  play() {
    const next = () => {
      this.show(this.tape.at + 1);
      if (this.tape.ended) this.pause();
      else this.timer = setTimeout(next, Number(byId("speed").value));
    };
    if (this.tape.ended) this.tape.seek(0);
    this.markPlaying(true);
    next();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.markPlaying(false);
  }

  markPlaying(playing) {
    this.root.classList.toggle("playing", playing);
    byId("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    byId("caption").setAttribute("aria-live", playing ? "off" : "polite");
  }

  draw() {
    const { tape, seat } = this;
    const link = new URLSearchParams({ game: tape.game.id, move: tape.at });
    if (seat !== null) link.set("seat", seat);
    byId("place").href = `#${link}`;
    byId("place").textContent = `Move\u00a0${grouped(tape.at)} of\u00a0${grouped(tape.moves.length)}`;
    byId("scrub").value = tape.at;
    byId("caption").textContent = captionOf(tape, seat);
    byId("piles-text").textContent = pilesAsText(tape);
    this.moveCursor(tape.at);
    drawLog(byId("log"), tape, seat, this.wire);
    return drawTable(byId("felt"), tape, seat);
  }

  /** Put the link in the address bar, once things are still: Safari limits how often. */
  remember() {
    clearTimeout(this.linkTimer);
    this.linkTimer = setTimeout(() => history.replaceState(null, "", byId("place").href), 400);
  }
}
