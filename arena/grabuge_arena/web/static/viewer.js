// The replay viewer's controls, keys and links.

class Viewer {
  constructor() {
    this.root = byId("viewer");
    this.effects = loadData("effects");
    this.tape = null;
    this.seat = null; // whose knowledge is shown; null for every hand
    this.timer = null;
    this.linkTimer = null;
    this.linkFrom = "";
    this.pointed = false; // whether a pointer placed the focus, and not Tab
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
    for (const chart of ["race", "chances"].map(byId)) {
      chart.onpointerdown = chart.onpointermove = ({ buttons, clientX }) => {
        const { left, width } = chart.getBoundingClientRect();
        if (buttons === 1) this.go(Math.round((this.tape.moves.length * (clientX - left)) / width));
      };
    }
    addEventListener("pointerdown", () => (this.pointed = true));
    addEventListener("keydown", (event) => this.press(event, actions));
    // Back must find the move that was left.
    for (const kind of ["click", "input"]) addEventListener(kind, () => this.linkTimer && !this.timer && this.writeLink(), true);
    addEventListener("hashchange", () => this.stop());
  }

  /** The keys are the viewer's while it is what the reader sees, whatever has the focus, and never otherwise. */
  press(event, actions) {
    const { key, shiftKey, target } = event;
    if (key === "Tab") this.pointed = false;
    if (event.ctrlKey || event.metaKey || event.altKey || inSight(this.root) < 0.5) return;
    const action = {
      ArrowLeft: shiftKey ? actions["turn-back"] : actions.back,
      ArrowRight: shiftKey ? actions["turn-forward"] : actions.forward,
      Home: actions.first,
      End: actions.last,
      " ": actions.play,
      m: () => this.goToMoment(shiftKey ? -1 : 1),
      v: () => this.lookFrom(String((this.seat ?? -1) + 1)),
    }[key.length === 1 ? key.toLowerCase() : key];
    // A menu keeps the focus after a click, and a stray key would then show another seat's hand.
    const stray = (this.pointed || !inSight(target)) && target.matches("select") && /^(.|Arrow.*|Page.*)$/.test(key);
    if (!action && !stray) return;
    event.preventDefault();
    // A control may act on the rest of the keystroke, and a mark may be about to be replaced.
    if (target.matches("select, button, summary, .scroll")) this.root.focus({ preventScroll: true });
    action?.();
  }

  /** Show a game at the `move` and `seat` of `link`. With no move, a forfeit opens at the failing one. */
  async open(game, link) {
    const [effects] = await this.effects;
    this.stop();
    this.tape = new Tape(game, effects);
    const side = (team) => html("span", `side who team${team}`, html("small", {}, `team ${team} `), sideName(game.seats, team));
    byId("reviewed").hidden = !(byId("unreviewed").hidden = game.notes !== null);
    byId("sides").replaceChildren(side(0), html("span", "soft", "v"), side(1));
    byId("game-id").textContent = `Game ${game.id}`;
    const views = game.seats.map((name, seat) => new Option(`What seat ${seat} knew: ${name}`, seat));
    byId("view").replaceChildren(new Option("All hands", ""), ...views);
    byId("scrub").max = this.tape.moves.length;
    this.moveCursor = drawCharts(this.tape);
    this.root.hidden = false;
    this.setSeat(link.get("seat"));
    this.tape.seek(link.has("move") || game.offender === null ? Math.trunc(Number(link.get("move"))) || 0 : Infinity);
    this.draw();
  }

  close() {
    this.stop();
    this.root.hidden = true;
  }

  /** Pause, and leave the address alone: another link is being followed. */
  stop() {
    this.pause();
    clearTimeout(this.linkTimer);
    this.linkTimer = null;
  }

  setSeat(text) {
    this.seat = /^\d$/.test(text) && Number(text) < this.tape.game.seats.length ? Number(text) : null;
    byId("view").value = this.seat ?? "";
    byId("luck").hidden = this.seat !== null || !this.tape.game.luck; // It is worked out from every hand.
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
    const beyond = this.tape.notesOf(this.seat).map(({ at }) => direction * (at - this.tape.at)).filter((gap) => gap > 0);
    if (beyond.length) this.go(this.tape.at + direction * Math.min(...beyond));
  }

  show(number) {
    const before = this.tape.at;
    this.tape.seek(number);
    const flight = this.draw();
    this.keepMoverInSight();
    if (flight && this.tape.at === before + 1 && !calm.matches) {
      flyCard(flight, Math.min(260, 0.7 * byId("speed").value));
    }
    this.remember();
  }

  /** In a window too low for the viewer, scroll to the table, or else the mover, unless the reader has scrolled away. */
  keepMoverInSight() {
    const [viewer, table, controls] = [this.root, byId("felt"), byId("controls")].map((x) => x.getBoundingClientRect());
    const covered = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
    const fits = covered + table.bottom - viewer.top + controls.height <= innerHeight;
    if (fits || table.top > innerHeight / 2 || table.bottom < innerHeight / 2) return;
    const room = innerHeight - covered - controls.height;
    const { top, bottom } = table.height <= room ? table : this.root.querySelector(".moving").getBoundingClientRect();
    scrollBy(0, Math.min(Math.max(0, Math.ceil(bottom - covered - room)), Math.floor(top - covered)));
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
    drawLog(byId("log"), tape, seat);
    return drawTable(byId("felt"), tape, seat);
  }

  /** Put the link in the address bar, soon: Safari limits how often. */
  remember() {
    this.linkFrom = location.hash;
    this.linkTimer ??= setTimeout(() => this.writeLink(), 400);
  }

  writeLink() {
    clearTimeout(this.linkTimer);
    this.linkTimer = null;
    if (location.hash !== this.linkFrom) return; // The reader has gone elsewhere, and its event is yet to come.
    history.replaceState(null, "", addressWith(null, { game: this.tape.game.id, move: this.tape.at, seat: this.seat }));
  }
}
