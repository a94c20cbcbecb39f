// The words and the chart that go with a frame.

const MOVES_TOLD = 60;

/** The latest moves, under their turns, each after what its bot wrote with it. */
function drawLog(log, tape, viewer, evidence) {
  const { game, moves, at } = tape;
  const moments = tape.momentsOf(viewer);
  const knows = (seat) => viewer === null || viewer === seat;
  const momentsAt = (number) => moments.filter((moment) => moment.at === number).map((moment) => momentNode(moment, game));
  const first = Math.max(0, at - MOVES_TOLD);
  const nodes = first ? [] : [html("p", "aside", `Seat ${game.dealer} deals, and seat ${moves[0].seat} starts.`)];
  for (let index = first; index < at; index++) {
    const move = moves[index];
    if (index === first || move.turn !== moves[index - 1].turn) {
      const clock = knows(move.seat) ? `${(move.time / 1000).toFixed(1)} s` : "";
      nodes.push(
        html(
          "p",
          `turn team${move.seat % 2}`,
          html("span", "number", move.seat),
          html("span", "who", game.seats[move.seat]),
          html("span", "soft", `turn ${move.turn}`),
          html("span", { class: "soft clock", title: "On its clock" }, clock),
        ),
      );
    }
    nodes.push(...momentsAt(index));
    if (move.say !== null) nodes.push(html("p", "said", move.say ? `says “${move.say}”` : "speaks"));
    const line = html("p", index === at - 1 ? "move now" : "move", html("code", {}, move.token), move.words);
    line.dataset.move = index + 1;
    nodes.push(line);
    if (knows(move.seat) && move.info.length) nodes.push(html("p", "info", move.info.join("\n")));
  }
  nodes.push(...momentsAt(at));
  if (tape.ended) {
    const ending = html("div", "ending", html("b", {}, game.verdict));
    // A cause lists the legal moves, and the wire shows the hand.
    if (game.offender !== null && knows(game.offender)) ending.append(...faultNodes(game, game.cause, ...evidence));
    nodes.push(ending);
  }
  log.replaceChildren(...nodes);
  log.scrollTop = Math.min(log.scrollHeight, (log.querySelector(".now")?.offsetTop ?? 0) - 34);
}

function momentNode({ at, seat, title, words }, game) {
  const heading = html("b", {}, `${title}: seat ${seat}, ${game.seats[seat]}`);
  return html("p", { class: `moment team${seat % 2}`, "data-move": at }, heading, words);
}

/** A button for each moment, under its place in the chart. */
function drawMarks(strip, tape, viewer) {
  const marks = tape.momentsOf(viewer).map(({ at, seat, kind, title }) => {
    const label = `${title}: seat ${seat}, after move ${at}`;
    const mark = html("button", { type: "button", class: `mark ${kind} team${seat % 2}`, title: label, "aria-label": label, "data-move": at });
    mark.style.left = `${(100 * at) / tape.moves.length}%`;
    return mark;
  });
  strip.replaceChildren(...marks);
}

/** A forfeit's cause, and if they are known, its last traffic and a timeout's `times`. */
function faultNodes({ seats, offender }, cause, wire, times) {
  return [
    html("p", "cause", `Seat ${offender}: ${cause}`),
    ...(times ? [timesNode(seats, times)] : []),
    ...(wire ? [html("p", "label", "Last on the wire"), html("pre", {}, wire)] : []),
  ];
}

/** When a game was played, and the seconds that each seat used. */
function timesNode(seats, { date, clocks, cpus }) {
  if (!date) return html("p", "times soft", "The release that played this game kept no date or times.");
  const seconds = (value) => html("td", {}, value?.toFixed(2).concat(" s") ?? "–");
  const row = (name, seat) => html("tr", {}, html("td", "name", `${seat} ${name}`), seconds(clocks?.[seat]), seconds(cpus?.[seat]));
  return html(
    "table",
    "times",
    html("caption", {}, `Played on ${date.slice(0, 10)} at ${date.slice(11, 19)} UTC`),
    html("tr", "soft", html("th", "name", "Seat"), html("th", {}, "Clock"), html("th", {}, "CPU")),
    ...seats.map(row),
  );
}

function captionOf(tape, viewer) {
  const { game, move, ended, at } = tape;
  const words = [move ? `Turn ${move.turn}: seat ${move.seat} ${move.words}.` : "The deal."];
  for (const moment of tape.momentsOf(viewer)) if (moment.at === at) words.push(`Next: ${moment.title.toLowerCase()} by seat ${moment.seat}.`);
  return [...words, ...(ended ? [game.verdict] : [])].join(" ");
}

/** Both magazines as step lines. Gives a function that moves the cursor. */
function drawRace(chart, tape) {
  const last = tape.moves.length;
  const tallest = tape.sizes.flat().reduce((most, size) => Math.max(most, size));
  const x = (number) => ((1000 * number) / last).toFixed(2);
  const y = (size) => (100 - (100 * size) / tallest).toFixed(1);
  const lines = tape.sizes.map((sizes, team) => {
    const steps = sizes.map((size, at) => (at && size !== sizes[at - 1] ? `H${x(at)}V${y(size)}` : ""));
    return svg("path", { class: `team${team}`, d: `M0 ${y(sizes[0])}${steps.join("")}H1000` });
  });
  const future = svg("rect", { class: "future", y: -4, height: 108 });
  const cursor = svg("path", { class: "cursor" });
  chart.setAttribute("viewBox", "0 0 1000 100");
  chart.replaceChildren(svg("path", { class: "floor", d: "M0 100H1000" }), ...lines, future, cursor);
  return (at) => {
    filled(future, { x: x(at), width: 1003 - x(at) }, []);
    cursor.setAttribute("d", `M${x(at)} -4V104`);
  };
}
