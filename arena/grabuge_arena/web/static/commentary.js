// The words and the chart that go with a frame.

const MOVES_TOLD = 60;

/** A copy of one of the page's fixed texts, if it has it. */
function copyOf(id) {
  const node = byId(id)?.cloneNode(true);
  node?.removeAttribute("id");
  return node ? [node] : [];
}

/** The latest moves, under their turns, each with what its bot wrote. */
function drawLog(log, tape, viewer) {
  const { game, moves, at } = tape;
  const notes = tape.notesOf(viewer);
  const knows = (seat) => viewer === null || viewer === seat;
  const notesAt = (number) => notes.filter((note) => note.at === number && (note.owner === note.seat || number === at)).map((note) => noteNode(note, game, number === at));
  const first = Math.max(0, at - MOVES_TOLD);
  const dealt = html("p", "aside", `Seat ${game.dealer} deals, and seat ${moves[0].seat} starts.`);
  const nodes = [...(at ? [] : copyOf("aim")), ...copyOf("no-info"), ...(first ? [] : [dealt])];
  for (let index = first; index < at; index++) {
    const move = moves[index];
    if (index === first || move.turn !== moves[index - 1].turn) {
      const clock = html("span", { class: "soft clock", title: "On its clock" }, knows(move.seat) ? `${(move.time / 1000).toFixed(1)} s` : "");
      const who = [html("span", "number", move.seat), html("span", "who", game.seats[move.seat])];
      nodes.push(html("p", `turn team${move.seat % 2}`, ...who, html("span", "soft", `turn ${move.turn}`), clock));
    }
    nodes.push(...notesAt(index));
    if (move.say !== null) nodes.push(html("p", "said", move.say ? `says “${move.say}”` : "speaks"));
    nodes.push(html("p", { class: index === at - 1 ? "move now" : "move", "data-move": index + 1 }, html("code", {}, move.token), move.words));
    if (knows(move.seat) && move.info.length) nodes.push(html("p", "info", move.info.join("\n")));
  }
  nodes.push(...notesAt(at));
  // A cause lists the legal moves, and the wire shows the hand.
  if (tape.ended) nodes.push(html("div", "ending", html("b", {}, game.verdict), ...(game.offender !== null && knows(game.offender) ? faultNodes(game) : [])));
  log.replaceChildren(...nodes);
  log.scrollTop = Math.min(log.scrollHeight, (log.querySelector(".now")?.offsetTop ?? 0) - 34);
}

/** A note's line is spelt out while the table shows it. */
function noteNode({ at, owner, title, lead, line }, game, open) {
  const heading = html("b", {}, `${title}: seat ${owner}, ${game.seats[owner]}`);
  const steps = line.map(({ token, words }) => html("li", {}, `${words} `, html("code", "soft", token)));
  return html("div", { class: `moment team${owner % 2}`, "data-move": at }, heading, ...(open ? [lead, html("ol", {}, ...steps)] : []));
}

function faultNodes({ id, seats, offender, cause, times, wire }) {
  const error = copyOf(`error-${id}`);
  return [
    html("p", "cause", `Seat ${offender} (${seats[offender]}) forfeits: ${cause}`),
    ...(times ? [html("p", "times", times)] : []),
    ...(error.length ? [html("p", "label", "Standard error"), ...error] : copyOf("no-error")),
    ...(wire ? [html("p", "label", "Last on the wire"), html("pre", {}, wire)] : copyOf("no-info")),
  ];
}

/** A button for each moment, under its place on the slider. */
function drawMarks(strip, tape, viewer) {
  const own = tape.notesOf(viewer).filter(({ owner, seat }) => owner === seat);
  const marks = own.map(({ at, seat, kind, title }) => {
    const label = `${title}: seat ${seat}, after move ${at}`;
    const mark = html("button", { type: "button", class: `mark ${kind} team${seat % 2}`, title: label, "aria-label": label, "data-move": at });
    mark.style.left = `${(100 * at) / tape.moves.length}%`;
    return mark;
  });
  strip.replaceChildren(...marks);
}

function captionOf(tape, viewer) {
  const { game, move, ended } = tape;
  const note = tape.noteOf(viewer);
  if (note) return `${note.title} by seat ${note.owner}. ${note.lead} see the numbered cards.`;
  if (ended && game.offender !== null && [null, game.offender].includes(viewer)) return `Seat ${game.offender} forfeits: ${game.cause.slice(0, 100)}`;
  if (ended) return game.verdict;
  return move ? `Turn ${move.turn}: seat ${move.seat} ${move.words}.` : "The deal. The first team to play its whole magazine to the centre wins.";
}

/** Fill a chart whose width is the game. Gives a function that moves its cursor to a share of that. */
function drawChart(chart, shapes) {
  const future = svg("rect", { class: "future", y: -4, height: 108 });
  const cursor = svg("path", { class: "cursor" });
  chart.setAttribute("viewBox", "0 0 1000 100");
  chart.replaceChildren(...shapes.map(([kind, d]) => svg("path", { class: kind, d })), future, cursor);
  return (share) => {
    filled(future, { x: 1000 * share, width: 1003 - 1000 * share }, []);
    cursor.setAttribute("d", `M${1000 * share} -4V104`);
  };
}

/** Both magazines, and the chances if they are known. Gives a function that shows a move on both. */
function drawCharts({ frames, moves, game: { luck } }) {
  const stepped = (heights) => heights.map((y, at) => (y === heights[at - 1] ? "" : `H${((1000 * at) / moves.length).toFixed(2)}V${y.toFixed(1)}`)).join("");
  const sizes = [0, 1].map((team) => frames.map((frame) => frame[`magazine${team}`].length));
  const tallest = sizes.flat().reduce((most, size) => Math.max(most, size));
  const lines = sizes.map((own) => own.map((size) => 100 - (100 * size) / tallest)).map((own, team) => [`team${team}`, `M0 ${own[0]}${stepped(own)}H1000`]);
  const known = new Map([...(luck?.chances ?? []), [moves.length, luck?.end]]);
  let latest = 50;
  const chances = frames.map((_, at) => (latest = known.get(at) ?? latest));
  // Each team's lead over an even chance is filled in its colour.
  const leads = [Math.min, Math.max].map((side, team) => [`ahead team${team}`, `M0 50${stepped(chances.map((x) => side(50, 100 - x)))}H1000V50`]);
  const cursors = [drawChart(byId("race"), [["floor", "M0 100H1000"], ...lines]), drawChart(byId("chances"), [["floor", "M0 50H1000"], ...leads])];
  const [even, odd] = (luck?.teams ?? []).map((points) => (points > 0 ? `+${points}` : `${points}`.replace("-", "−")));
  byId("owed").textContent = `Luck of the cards in the whole game, in percentage points: ${even} for team 0, ${odd} for team 1.`;
  return (at) => {
    for (const move of cursors) move(at / moves.length);
    byId("chance0").textContent = `${chances[at]}%`;
    byId("chance1").textContent = `${100 - chances[at]}%`;
  };
}
