// The fleet's timeline and the reward's components, on one axis of minutes.

const CHART = { width: 610, left: 108, right: 600 };
const TICKS = [20, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01];
const PHASE_COLOURS = {
  ready: "#2b3037", preparing: "#77808c", "en route": "#4f9be0", working: "#ff8a24",
  returning: "#8672cf", overrun: "#e0362c",
};
const SERIES_COLOURS = [
  "#e6b84a", "#ff6050", "#4f9be0", "#e2347c", "#b5835a", "#b79cff", "#6ecc8c", "#4fd6d0", "#989ea6",
  "#c6e06a", "#ffb3c7",
];

// Text only ever enters the page as text.
function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function addKey(parent, colour, label) {
  const key = add(parent, "span");
  add(key, "i", { style: `background: ${colour}` });
  key.append(label);
  return key;
}

// Every chart gets the same margin, so that their minutes line up.
function makeRoomFor(labels, svg) {
  const texts = labels.map((label) => add(svg, "text", {}, label));
  CHART.left = Math.max(CHART.left, ...texts.map((text) => text.getComputedTextLength() + 12));
  for (const text of texts) text.remove();
}

class Chart {
  constructor(svg, height, minutes, seek) {
    Object.assign(this, { svg, height, minutes });
    svg.setAttribute("viewBox", `0 0 ${CHART.width} ${height + 22}`);
    const every = [1, 5, 10, 30, 60, 120, 360, 720, 1440].find((each) => minutes / each <= 10) ?? 2880;
    for (let minute = 0; minute <= minutes; minute += every) {
      const x = this.x(minute);
      add(svg, "line", { x1: x, x2: x, y1: 0, y2: height + 3, stroke: "#2b3037" });
      add(svg, "text", { x, y: height + 16, "text-anchor": "middle" }, minute);
    }
    this.label(height + 12, "minute", 16);
    svg.onclick = (event) => {
      const box = svg.getBoundingClientRect(), x = (event.clientX - box.left) * CHART.width / box.width;
      seek(Math.round((x - CHART.left) / (CHART.right - CHART.left) * minutes));
    };
  }

  x(minute) {
    return CHART.left + (CHART.right - CHART.left) * Math.min(minute / this.minutes, 1);
  }

  label(y, text, gap = 6) {
    add(this.svg, "text", { x: CHART.left - gap, y: y + 4, "text-anchor": "end" }, text);
  }

  draw(now) {
    this.cursor ??= add(this.svg, "rect", { width: 1.5, height: this.height + 3, fill: "#eeebe4" });
    this.cursor.setAttribute("x", this.x(now) - 0.75);
  }
}

class FleetChart extends Chart {
  constructor(svg, key, data, seek) {
    const row = clamp(150 / data.units.length, 13, 21), end = data.fought.totals.length - 1;
    super(svg, row * data.units.length, end, seek);
    data.units.forEach(({ label, track }, number) => {
      this.label((number + 0.5) * row, label);
      const starts = track.filter(([, phase, mission], n) => n === 0 || phase !== track[n - 1][1] || mission !== track[n - 1][2]);
      starts.forEach(([from, phase, mission], n) => {
        const to = starts[n + 1]?.[0] ?? end, doing = data.phases[phase];
        const bar = add(svg, "rect", {
          x: this.x(from), width: this.x(to) - this.x(from), y: number * row + 1.5, height: row - 3,
          fill: PHASE_COLOURS[doing],
        });
        const job = doing === "ready" ? "" : ` (${data.missions[mission]})`;
        add(bar, "title", {}, `${label}: ${doing}${job}, minute ${from} to ${to}`);
      });
    });
    for (const [doing, colour] of Object.entries(PHASE_COLOURS)) addKey(key, colour, doing);
  }
}

class RewardChart extends Chart {
  constructor(svg, key, data, seek) {
    super(svg, 147, data.fought.totals.length - 1, seek);
    this.turns = data.turns;
    const sums = Object.values(data.paid).flat();
    const low = sums.reduce((a, b) => Math.min(a, b), -0.01), high = sums.reduce((a, b) => Math.max(a, b), 0.01);
    // On a root scale, so that one large bonus does not flatten the rest.
    const root = (value) => Math.sign(value) * Math.sqrt(Math.abs(value));
    const y = (value) => 6 + (this.height - 12) * (root(high) - root(value)) / (root(high) - root(low));
    const levels = [];
    for (const tick of [0, ...TICKS, ...TICKS.map((each) => -each)]) {
      const level = y(tick);
      if (tick < low || tick > high || levels.some((other) => Math.abs(other - level) < 17)) continue;
      levels.push(level);
      add(svg, "line", { x1: CHART.left, x2: CHART.right, y1: level, y2: level, stroke: "#2b3037" });
      this.label(level, tick);
    }
    this.series = Object.entries(data.paid).map(([name, paid], number) => {
      const stroke = SERIES_COLOURS[number % SERIES_COLOURS.length];
      const steps = paid.map((sum, turn) => `H${this.x(data.turns[turn].to).toFixed(1)}V${y(sum).toFixed(1)}`);
      const d = `M${CHART.left},${y(0)}${steps.join("")}`;
      if (paid.some(Boolean)) add(add(svg, "path", { d, stroke, fill: "none", "stroke-width": 1.8 }), "title", {}, name);
      return { paid, value: add(addKey(key, stroke, name), "b", { "data-component": name }) };
    });
  }

  draw(now) {
    super.draw(now);
    const done = this.turns.findLastIndex((turn) => turn.to <= now);
    for (const { paid, value } of this.series) value.textContent = (paid[done] ?? 0).toFixed(3);
  }
}
