// One map. The fire of any minute is drawn from the time at which it reached each cell.

const rgb = (colour, alpha = 1) => `rgba(${colour.join()},${alpha})`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The last of a list of [minute, ...] that has come by now.
const latest = (changes, now) => changes.findLast(([minute]) => minute <= now);

class FireMap {
  constructor(canvas, data, run, images, units) {
    Object.assign(this, { data, run, images, units, pen: canvas.getContext("2d") });
    this.width = canvas.width = images.land.width;
    this.height = canvas.height = images.land.height;
    this.scale = Math.max(this.width, this.height) / Math.max(...data.map.shape);
    this.pen.drawImage(images.land, 0, 0);
    this.land = this.pen.getImageData(0, 0, this.width, this.height);
    this.spreadOverPixels();
  }

  // Arrival is known at the cells' centres, and interpolated between those that burned.
  spreadOverPixels() {
    const { run, width, height, scale } = this, [rows, columns] = this.data.map.shape;
    const entry = new Int32Array(rows * columns).fill(-1);
    let block = 0;
    run.gaps.forEach((gap, number) => (entry[(block += gap)] = number));
    const heldUntil = new Uint16Array(rows * columns);
    for (const [row, column, until] of run.held) heldUntil[row * columns + column] = until;
    const [arrival, lasts, heat, pace, cover, live] = Array.from({ length: 6 }, () => new Float32Array(width * height));
    arrival.fill(Infinity);
    this.burned = [];
    for (let pixel = 0; pixel < width * height; pixel++) {
      const x = (pixel % width + 0.5) / scale - 0.5, y = (Math.floor(pixel / width) + 0.5) / scale - 0.5;
      const column = Math.floor(x), row = Math.floor(y);
      let weights = 0, time = 0, minutes = 0, warmth = 0;
      for (let corner = 0; corner < 4; corner++) {
        const c = column + (corner & 1), r = row + (corner >> 1);
        const cell = clamp(r, 0, rows - 1) * columns + clamp(c, 0, columns - 1), number = entry[cell];
        if (number < 0) {
          live[pixel] = Math.max(live[pixel], heldUntil[cell]);
          continue;
        }
        const weight = (1 - Math.abs(x - c)) * (1 - Math.abs(y - r));
        weights += weight;
        time += weight * run.tenths[number] / 10;
        minutes += weight * run.burns_for[number];
        warmth += weight * run.heat[number] / 9;
      }
      const ragged = 0.07 * (Math.sin(7.3 * x + 2 * Math.sin(5.1 * y)) + Math.sin(8.9 * y + 2 * Math.sin(4.3 * x)));
      cover[pixel] = clamp((weights - 0.42 + ragged) * scale + 0.5, 0, 1);
      if (weights < 0.05 || cover[pixel] === 0) continue;
      if ((weights - 0.42 + ragged) * scale > 3) live[pixel] = 0; // only the rim of a held front glows
      arrival[pixel] = time / weights + 12 * (1 - weights); // the rim burns after the centre
      lasts[pixel] = minutes / weights;
      heat[pixel] = warmth / weights;
      this.burned.push(pixel);
    }
    for (const pixel of this.burned) {
      const slope = (step) => [step, -step].map((s) => arrival[pixel + s] - arrival[pixel]).find(Number.isFinite) ?? 0;
      pace[pixel] = Math.max(Math.hypot(slope(1), slope(width)), 0.02); // minutes a pixel
    }
    Object.assign(this, { arrival, lasts, heat, pace, cover, live });
  }

  draw(now) {
    const { pen, run, data } = this;
    pen.putImageData(this.scarAndFlames(now), 0, 0);
    this.drawDrops(run.water, data.colours.water, 30, now);
    this.drawDrops(run.retardant, data.colours.retardant, 120, now);
    this.drawLines(now);
    this.drawPlaces(now);
    if (!run.contained || now < run.totals.length) this.drawUnits(now);
    this.drawScale();
  }

  scarAndFlames(now) {
    const frame = new ImageData(this.land.data.slice(), this.width), out = frame.data;
    const { scar } = this.data.colours, ramp = this.data.map.fire_ramp;
    const dark = 0.62 * (this.data.nights[Math.round(now / 10)] ?? 0), { night } = this.data.colours;
    for (let at = 0; dark && at < out.length; at++) if (at % 4 < 3) out[at] += dark * (night[at % 4] - out[at]);
    for (const pixel of this.burned) {
      const age = now - this.arrival[pixel];
      if (age < 0) continue;
      const speck = ((Math.imul(pixel ^ (pixel >> 7), 0x9e3779b1) >>> 9) % 256) / 256;
      const heat = this.heat[pixel], alight = Math.max(1 - age / this.lasts[pixel], 0);
      const depth = (2.5 + (1 + 0.3 * this.scale) * heat) * (0.8 + 0.4 * speck);
      const front = Math.exp(-((age / Math.max(this.pace[pixel] * depth, 3)) ** 2)) * Math.min(4 * alight, 1);
      const held = now < this.live[pixel] ? 0.55 + 0.3 * speck : 0;
      const glow = Math.max(front, held, alight * (speck > 0.93 ? 0.6 : 0.13));
      const flame = ramp[Math.round(glow * (0.4 + 0.6 * heat) * (ramp.length - 1))];
      const at = 4 * pixel, shade = 0.45 + out[at + 1] / 220, lit = Math.min(1.6 * glow, 1);
      for (let channel = 0; channel < 3; channel++) {
        const colour = scar[channel] * shade * (1 - lit) + flame[channel] * lit;
        out[at + channel] += (colour - out[at + channel]) * this.cover[pixel];
      }
    }
    return frame;
  }

  point(row, column) {
    const { top, left, step } = this.data.map;
    return [(column - left + 0.5) * this.scale / step, (row - top + 0.5) * this.scale / step];
  }

  drawDrops(drops, colour, fading, now) {
    const wet = drops.filter(([minute, , , until]) => minute <= now && now < until);
    const width = Math.max(0.62 * this.scale / this.data.map.step, 4);
    this.trace(wet);
    this.stroke(rgb(colour, 0.35), width);
    this.trace(wet.filter(([, , , until]) => until - now > fading / 2));
    this.stroke(rgb(colour, 0.5), width);
  }

  drawLines(now) {
    const width = Math.min(2 + 0.1 * this.scale, 5);
    this.trace(this.run.lines.filter(([minute]) => minute <= now));
    this.stroke(rgb(this.data.colours.line_edge), width + 3);
    this.stroke(rgb(this.data.colours.line), width);
  }

  // A path that joins each of a list of [minute, row, column] to those that it touches.
  trace(cells) {
    const { pen } = this;
    const built = new Set(cells.map(([, row, column]) => `${row},${column}`));
    const has = (row, column) => built.has(`${row},${column}`);
    pen.beginPath();
    for (const [, row, column] of cells) {
      for (const [down, right] of [[0, 0], [0, 1], [1, -1], [1, 0], [1, 1]]) {
        const cutsCorner = down && right && (has(row + down, column) || has(row, column + right));
        if (cutsCorner || !has(row + down, column + right)) continue;
        pen.moveTo(...this.point(row, column));
        pen.lineTo(...this.point(row + down, column + right + 0.001));
      }
    }
  }

  stroke(strokeStyle, lineWidth, dashes = []) {
    Object.assign(this.pen, { strokeStyle, lineWidth, lineCap: "round" }).setLineDash(dashes);
    this.pen.stroke();
  }

  stamp(name, [x, y], size) {
    this.pen.drawImage(this.images[name], x - size / 2, y - size / 2, size, size);
  }

  drawPlaces(now) {
    const { structures, bases } = this.data.map, states = new Map();
    for (const [minute, which, state] of this.run.structures) if (minute <= now) states.set(which, state);
    const size = clamp(this.scale, structures.length < 300 ? 18 : 9, 28);
    structures.forEach((cell, which) =>
      this.stamp(["intact", "alight", "lost"][states.get(which) ?? 0], this.point(...cell), size));
    for (const cell of bases) this.stamp("base", this.point(...cell), 30);
  }

  drawUnits(now) {
    const { pen } = this, sharing = new Map();
    for (const { kind, track } of this.units) {
      const [, phase, , row, column, toRow, toColumn, leaveBy] = latest(track, now), doing = this.data.phases[phase];
      const atBase = this.data.map.bases.some(([r, c]) => r === row && c === column);
      if (atBase && ["ready", "preparing", "returning"].includes(doing)) continue;
      let [x, y] = this.point(row, column);
      if (doing === "en route") {
        pen.beginPath();
        pen.moveTo(x, y);
        pen.lineTo(...this.point(toRow, toColumn));
        this.stroke("#fffc", 3, [0, 10]);
      }
      const before = sharing.get(`${row},${column}`) ?? Number(atBase);
      sharing.set(`${row},${column}`, before + 1);
      if (before) [x, y] = [x + 20 * Math.cos(1.1 * before), y + 20 * Math.sin(1.1 * before)];
      this.stamp(kind, [x, y], this.scale > 12 ? 34 : 26);
      if (doing === "overrun") this.stamp("lost", [x, y], 24);
      if (leaveBy - now < 60) this.warn(leaveBy - now < 1 ? "out of time" : `${leaveBy - now} min to leave`, x, y - 30);
    }
  }

  warn(words, x, y) {
    const pen = Object.assign(this.pen, { fillStyle: "#16191deb", font: "15px system-ui, sans-serif" });
    const width = pen.measureText(words).width, left = clamp(x - width / 2, 6, this.width - width - 6);
    pen.fillRect(left - 5, y - 11, width + 10, 22);
    pen.fillStyle = "#ff6050";
    pen.fillText(words, left, y + 5);
  }

  drawScale() {
    const { pen } = this, perPixel = this.data.map.cell_size * this.data.map.step / this.scale;
    const power = 10 ** Math.floor(Math.log10(130 * perPixel));
    const metres = [5, 2, 1].map((each) => each * power).find((each) => each <= 130 * perPixel);
    const length = metres / perPixel, y = this.height - 24;
    pen.fillStyle = "#16191dc0";
    pen.fillRect(10, y - 14, length + 84, 28);
    Object.assign(pen, { fillStyle: "#eeebe4", font: "17px system-ui, sans-serif" });
    pen.fillRect(20, y - 1, length, 3);
    pen.fillText(metres >= 1000 ? `${metres / 1000} km` : `${metres} m`, length + 30, y + 6);
  }
}
