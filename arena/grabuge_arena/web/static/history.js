// The chart of ratings over time. The best bots have a colour, and any other can be picked out.

const COLOURS = 8;

/** About `most` round numbers from `low` to `high`. */
function roundTicks(low, high, most) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = Math.max(1, unit * [1, 2, 5, 10].find((size) => (high - low) / (unit * size) <= most));
  const ticks = [];
  for (let tick = Math.ceil(low / step) * step; tick <= high; tick += step) ticks.push(tick + 0);
  return ticks;
}

function startHistory({ bots, places, history: { games, ratings } }) {
  const chart = byId("history-chart");
  const last = games.length - 1;
  const series = ratings.map((points) => points.map((hundredths) => hundredths / 100));
  // The first few games' climb would flatten all that follows, so it may run off the chart.
  const settled = series.map((points) => points.slice(Math.floor(last / 10)));
  const low = Math.min(...settled.map((points) => Math.min(...points))) - 1;
  const high = Math.max(...series.map((points) => Math.max(...points))) + 1;
  const named = bots.slice(0, COLOURS).map((_, rank) => rank);
  const colour = (rank) => `line${Math.min(rank, COLOURS)}`;
  let x, lines, cursor;

  function draw() {
    const { width, height } = chart.getBoundingClientRect();
    const [left, right, bottom] = [30, width - 8, height - 24];
    x = (count) => left + ((right - left) * count) / games[last];
    const y = (rating) => 6 + ((bottom - 6) * (high - rating)) / (high - low);
    const levels = roundTicks(low, high, 6).flatMap((tick) => [
      svg("path", { class: "rule", d: `M${left} ${y(tick)}H${right}` }),
      svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, tick),
    ]);
    const counts = roundTicks(0, games[last], width / 80)
      .filter((tick) => x(tick) < right - 70)
      .map((tick) => svg("text", { x: x(tick), y: height - 6, "text-anchor": "middle" }, grouped(tick)));
    const total = svg("text", { x: right, y: height - 6, "text-anchor": "end" }, "games");
    lines = series.map((points, rank) => {
      const path = points.map((rating, at) => `${x(games[at]).toFixed(1)} ${y(rating).toFixed(1)}`);
      return svg("path", { class: named.includes(rank) ? `trace ${colour(rank)}` : "trace faint", d: `M${path.join("L")}` });
    });
    cursor = svg("line", { class: "rule cursor", y2: bottom });
    const order = [...lines.filter((_, rank) => !named.includes(rank)), ...named.map((rank) => lines[rank]).reverse()];
    chart.replaceChildren(...levels, ...counts, total, svg("svg", { height: bottom }, cursor, ...order));
    read(last);
  }

  const readings = html("div", "readings");
  function read(at) {
    filled(cursor, { x1: x(games[at]), x2: x(games[at]) }, []);
    const reading = (rank) =>
      html("span", `reading ${colour(rank)}`, html("span", "who", bots[rank]), html("b", {}, series[rank][at].toFixed(1)));
    readings.replaceChildren(html("span", "soft", `After ${grouped(games[at])}`), ...named.map(reading));
  }

  byId("history-legend").append(readings);
  if (bots.length > COLOURS) {
    const menu = html("select", { id: "history-bot" }, new Option("None", ""), ...botOptions(bots, places).slice(COLOURS));
    drawFrom([menu], () => {
      named.splice(COLOURS, 1, ...(menu.value ? [Number(menu.value)] : []));
      draw();
    });
    byId("history-legend").append(html("label", "field", "Another bot ", menu));
  }
  chart.onpointermove = (event) => {
    const at = event.clientX - chart.getBoundingClientRect().left;
    const gaps = games.map((count) => Math.abs(x(count) - at));
    read(gaps.indexOf(Math.min(...gaps)));
  };
  chart.onpointerleave = () => read(last);
  draw();
  new ResizeObserver(draw).observe(chart);
}
