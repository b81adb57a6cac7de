// Draws v1.ConceptMap messages.

const UNLABELLED = 255;
const namedColours = new Map(Object.entries(palette.named));

// `names` is the model's vocabulary.
function conceptColour(name, names) {
  const other = palette.others[names.indexOf(name) % palette.others.length];
  return namedColours.get(name) ?? other ?? palette.unlabelled;
}

function swatch(name, names) {
  return html("i.swatch", { style: { background: conceptColour(name, names) } });
}

const cellsOf = (map) => Uint8Array.from(atob(map.cells), (byte) => byte.charCodeAt(0));
const hasCells = (map) => Boolean(map?.cells);

// For each of `pixels` across `cells`, the three nearest cells and their quadratic B-spline weights.
function splineTaps(pixels, cells) {
  return Array.from({ length: pixels }, (_, pixel) => {
    const place = ((pixel + 0.5) * cells) / pixels;
    const cell = Math.floor(place);
    const t = place - cell;
    return {
      cells: [Math.max(cell - 1, 0), cell, Math.min(cell + 1, cells - 1)],
      weights: [(1 - t) ** 2 / 2, 0.5 + t * (1 - t), t ** 2 / 2],
    };
  });
}

// The map with its steps rounded off and a white line between concepts. Each pixel takes the
// concept with the most weight around it, so the middle of a cell always keeps its own.
function conceptCanvas(map, width, height, { opacity = 1, line = 1 } = {}) {
  const cells = cellsOf(map);
  const colours = Array.from({ length: UNLABELLED + 1 }, (_, id) =>
    parseInt(conceptColour(map.concepts[id], map.concepts).slice(1), 16),
  );
  const image = new ImageData(width, height);
  const across = splineTaps(width, map.cols);
  const pixelsInCell = Math.sqrt((width * height) / cells.length);
  const votes = new Float32Array(UNLABELLED + 1);
  const near = new Uint8Array(9);
  let at = 0;
  for (const down of splineTaps(height, map.rows)) {
    for (const along of across) {
      for (let i = 0, tap = 0; i < 3; i++) {
        for (let j = 0; j < 3; j++, tap++) {
          near[tap] = cells[down.cells[i] * map.cols + along.cells[j]];
          votes[near[tap]] += down.weights[i] * along.weights[j];
        }
      }
      let [winner, most, second] = [0, 0, 0];
      for (const id of near) {
        if (votes[id] > most) [winner, most, second] = [id, votes[id], most];
        else second = Math.max(second, votes[id]);
        votes[id] = 0;
      }
      const fromBorder = ((most - second) * pixelsInCell) / 1.5;
      const white = second > 0 ? Math.min(1, Math.max(0, line - fromBorder)) : 0;
      for (let shift = 16; shift >= 0; shift -= 8) {
        const value = (colours[winner] >> shift) & 255;
        image.data[at++] = value + (255 - value) * white;
      }
      image.data[at++] = 255 * (opacity + (1 - opacity) * white);
    }
  }
  const canvas = html("canvas", { width, height, role: "img", "aria-label": "Concept map" });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

function conceptThumbnail(map) {
  return fill(conceptCanvas(map, 192, 192), ["frame"], []);
}

// A name tag deep inside each concept that has room for one, to lay over the map.
function conceptTags(map) {
  const cells = cellsOf(map);
  const depth = new Float32Array(cells.length);
  // A tag is wider than it is tall, so a step sideways counts for less.
  const sweep = (order, step) => {
    for (const at of order) {
      const col = (at % map.cols) + step;
      const from = (other) => (cells[other] === cells[at] ? depth[other] : 0);
      const sideways = (col >= 0 && col < map.cols ? from(at + step) : 0) + 0.6 / map.cols;
      depth[at] = Math.min(depth[at], sideways, from(at + step * map.cols) + 1 / map.rows);
    }
  };
  depth.fill(Infinity);
  sweep([...cells.keys()], -1);
  sweep([...cells.keys()].reverse(), 1);

  return map.concepts.map((name, id) => {
    const own = [...cells.keys()].filter((at) => cells[at] === id);
    const deepest = own.reduce((most, at) => Math.max(most, depth[at]), 0);
    if (deepest < 0.07) return false;
    const best = own.filter((at) => depth[at] === deepest);
    const at = best[best.length >> 1];
    const left = percent(((at % map.cols) + 0.5) / map.cols);
    const top = percent((Math.floor(at / map.cols) + 0.5) / map.rows);
    return html("span.tag", { style: { left, top }, "aria-hidden": true }, clipped(name));
  });
}

// A key to the colours in `maps`.
function conceptKey(maps) {
  const drawn = maps.filter(hasCells);
  const ids = new Set(drawn.flatMap((map) => [...new Set(cellsOf(map))]));
  const names = drawn[0]?.concepts ?? [];
  const entry = (name, id) => ids.has(id) && html("li", swatch(name, names), html("bdi", name));
  return ids.size > 0 && html("ul.row.note", names.map(entry));
}
