// The slider, the play button and the list of turns.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const whole = (value) => Math.round(value).toLocaleString("en-US");
const dollars = (value) => `$${whole(value)}`;
const ended = data.turns.at(-1).to;
const last = Math.max(data.fought.totals.length, data.twin.totals.length) - 1;

function clock(minute) {
  const since = (((data.clock + minute) % 1440) + 1440) % 1440;
  return [Math.floor(since / 60), since % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

function writeHeader() {
  const { env, policy, seed } = data.run;
  byId("title").textContent = data.title;
  byId("run").textContent = `${env === data.title ? "Policy" : `${env}, policy`} ${policy}, seed ${seed}`;
  byId("score").textContent = data.score.score.toFixed(3);
  byId("loss").textContent = dollars(data.score.loss);
  byId("twin-loss").textContent = dollars(data.score.twin_loss);
  byId("return").textContent = data.score.return?.toFixed(3) ?? "none";
  const key = byId("map-key"), kinds = new Set(data.units.map((unit) => unit.kind));
  for (const name of ["line", "water", "retardant"]) addKey(key, rgb(data.colours[name]), name);
  for (const name of ["base", "intact", "alight", "lost", ...kinds]) {
    const entry = add(key, "span");
    add(entry, "img", { src: data.icons[name], alt: "" });
    entry.append(name === "intact" ? "structure" : name.replaceAll("_", " "));
  }
}

// A turn that only waits, and says nothing, is left out.
function listTurns(seek) {
  const list = byId("turns"), listed = [];
  let next = 0, heard = 0;
  data.turns.forEach((turn, number) => {
    const orders = [], reports = [];
    while (data.reports[heard]?.[0] < turn.to) reports.push(data.reports[heard++][1]);
    while (data.orders[next]?.[0] < turn.to) orders.push(data.orders[next++][1]);
    if (!orders.length && !reports.length && !turn.words && !turn.replies) return;
    const item = add(list, "li", { tabindex: 0 });
    add(item, "time", {}, `${clock(turn.from)} · minute ${turn.from} · turn ${number + 1}`);
    for (const report of reports) add(item, "p", { class: "replies" }, report);
    if (turn.words) add(item, "p", { class: "words" }, turn.words);
    for (const order of orders) add(item, "p", { class: "order" }, order);
    if (turn.replies) add(item, "p", { class: "replies" }, turn.replies);
    item.onclick = () => seek(turn.from);
    item.onkeydown = (event) => event.key === "Enter" && seek(turn.from);
    listed.push({ item, from: turn.from });
  });
  if (!listed.length) add(list, "p", { class: "faint" }, "No order was given.");
  let current;
  return {
    draw(now) {
      const from = listed.findLast((each) => each.from <= now)?.from;
      for (const each of listed) each.item.className = each.from > now ? "later" : each.from === from ? "current" : "";
      if (from !== current) list.scrollTop = (listed.find((each) => each.from === from)?.item.offsetTop ?? 0) - 60;
      current = from;
    },
  };
}

function captionOf(name) {
  const run = data[name], figure = byId(name), end = run.totals.length - 1;
  return {
    draw(now) {
      const [area, lost, cost, loss] = run.totals[Math.min(now, end)];
      figure.querySelector("figcaption").textContent =
        `${area < 100 ? area.toFixed(1) : whole(area)} ha · ${whole(lost)} of ${whole(data.map.structures.length)} ` +
        `structures lost · cost ${dollars(cost)} · loss ${dollars(loss)}`;
      const stopped = name === "twin" ? "died out" : "contained";
      figure.querySelector(".state").textContent = run.contained && now >= end ? `${stopped} at minute ${end}`
        : name === "fought" && now > ended ? "no more orders; still judged" : "";
    },
  };
}

function writeNow(now) {
  const [speed, from] = data.winds[Math.min(now, data.winds.length - 1)];
  const point = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"][Math.round(from / 45) % 8];
  byId("clock").textContent = clock(now);
  byId("minute").textContent = `minute ${now}`;
  byId("wind").textContent = speed ? `wind ${speed} km/h from ${point}` : "calm";
}

async function loadImages() {
  const entries = Object.entries({ ...data.icons, land: data.map.land });
  return Object.fromEntries(await Promise.all(entries.map(([name, src]) => new Promise((done) => {
    const image = Object.assign(new Image(), { src, onload: () => done([name, image]) });
  }))));
}

function start(images) {
  const slider = byId("time"), button = byId("play"), speed = byId("speed");
  let playhead = null, frame; // in minutes and their fractions; null while paused

  makeRoomFor(data.units.map((unit) => unit.label), byId("fleet"));
  const parts = [
    new FireMap(byId("fought").querySelector("canvas"), data, data.fought, images, data.units),
    new FireMap(byId("twin").querySelector("canvas"), data, data.twin, images, []),
    new FleetChart(byId("fleet"), byId("fleet-key"), data, seek),
    new RewardChart(byId("reward"), byId("reward-key"), data, seek),
    captionOf("fought"), captionOf("twin"), listTurns(seek), { draw: writeNow },
  ];

  function show(minute) {
    slider.value = minute;
    for (const part of parts) part.draw(Number(slider.value));
    document.body.dataset.minute = slider.value;
  }

  function seek(minute) {
    show(minute);
    if (playhead !== null) playhead = Number(slider.value);
  }

  function advance(before, time) {
    playhead += Math.min(time - (before ?? time), 250) / 1000 * speed.value;
    if (Math.floor(playhead) !== Number(slider.value)) show(Math.floor(playhead));
    if (playhead >= last) toggle();
    else frame = requestAnimationFrame((later) => advance(time, later));
  }

  function toggle() {
    cancelAnimationFrame(frame);
    playhead = playhead === null ? slider.value % last : null;
    button.textContent = playhead === null ? "Play" : "Pause";
    if (playhead !== null) frame = requestAnimationFrame((time) => advance(null, time));
  }

  const speeds = [2, 5, 15, 30, 60, 240];
  for (const each of speeds) add(speed, "option", { value: each }, `${each} min/s`);
  speed.value = speeds.find((each) => last / each <= 25) ?? speeds.at(-1);
  slider.max = last;
  slider.oninput = () => seek(slider.value);
  button.onclick = toggle;
  document.onkeydown = (event) => {
    if (event.key !== " " || event.target === button || event.target === speed) return;
    event.preventDefault();
    toggle();
  };
  show(0);
}

writeHeader();
loadImages().then(start);
