// The page that `semscene compare` writes, from a v1.Comparison.

const { classes, methods, parts, few_photos: fewPhotos } = data;
const withPaper = (results) => results.some(({ paper_mean }) => paper_mean !== undefined);
const points = (share, digits = 1) => (100 * share).toFixed(digits);

function methodName({ name, needs_masks }) {
  return html(".method", name, needs_masks && html("small", "given the test photos' masks"));
}

// Round shares, at most six of them, that enclose `values`.
function ticksAround(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)].map((value) => 100 * value);
  const ends = (step) => [Math.min(Math.floor(low / step), 100 / step - 1), Math.ceil(high / step)];
  const step = [1, 2, 5, 10, 20].find((step) => ends(step)[1] - ends(step)[0] <= 5);
  const [first, last] = ends(step);
  return Array.from(
    { length: Math.max(2, last - first + 1) },
    (_, i) => ((first + i) * step) / 100,
  );
}

function meanChart(results) {
  const ticks = ticksAround(
    results.flatMap((result) => [...result.split_means, result.paper_mean ?? result.mean]),
  );
  const at = (value) => ({
    style: { left: percent((value - ticks[0]) / (ticks.at(-1) - ticks[0])) },
  });
  const row = (result) => {
    const scale = html(
      ".scale",
      ticks.map((tick) => html("i.tick", at(tick))),
      result.split_means.map((mean) => html("i.mark.split", at(mean))),
      result.paper_mean !== undefined &&
        html("i.mark.paper", at(result.paper_mean), {
          title: `The paper: ${percent(result.paper_mean, 2)}`,
        }),
      html("i.mark", at(result.mean)),
    );
    const spread = data.splits > 1 && html("span.soft", ` ± ${points(result.spread)}`);
    return html(
      "li",
      methodName(result),
      scale,
      html("span.number", html("b", percent(result.mean)), spread),
    );
  };
  const labels = ticks.map((tick) => html("span.note.number", at(tick), wholePercent(tick)));
  return [
    html(
      "ul.dots",
      results.map(row),
      html("li", { "aria-hidden": true }, html("i"), html(".scale.axis", labels), html("i")),
    ),
    html(
      "ul.row.note.key",
      html("li", html("i.mark"), "Mean"),
      html("li", html("i.mark.split"), "One split"),
      withPaper(results) && html("li", html("i.mark.paper"), "The paper"),
    ),
  ];
}

function classesCard() {
  const cell = (ours, paper) => [ours, paper !== undefined && html("small", points(paper, 2))];
  const row = (result) => [
    methodName(result),
    ...result.classes.map(({ accuracy, spread, paper_accuracy }) =>
      cell(html("span", { title: `± ${points(spread, 2)}` }, points(accuracy, 2)), paper_accuracy),
    ),
    cell(html("b", points(result.mean, 2)), result.paper_mean),
  ];
  const note = [
    "In percent.",
    withPaper(methods) && [
      " ",
      html("span.against", "The paper's figure"),
      " is under each that has one.",
    ],
  ];
  return card(
    "Accuracy by class",
    note,
    table("Accuracy by class", ["Method", ...classes, "Mean"], methods.map(row)),
  );
}

function fewPhotosCard() {
  const names = [...new Set(fewPhotos.map(({ name }) => name))];
  const results = [...fewPhotos, ...methods.filter(({ name }) => names.includes(name))];
  const sizes = [...new Set(results.map(({ per_class }) => per_class))].sort((a, b) => a - b);
  const meanOf = (name, size) =>
    results.find((result) => result.name === name && result.per_class === size)?.mean;
  const tone = (index) => (index === names.length - 1 ? "for" : "soft");
  const lines = (x, y) =>
    names.map((name, index) => {
      const places = sizes.flatMap((size, step) =>
        meanOf(name, size) === undefined ? [] : [[x(step), y(meanOf(name, size))]],
      );
      const dots = places.map(([cx, cy]) => svg("circle", { cx, cy, r: 4.5 }));
      return svg(`g.${tone(index)}`, svg("polyline.series", { points: places.join(" ") }), dots);
    });
  const across = {
    name: "Training photos of each class",
    ticks: [...sizes.keys()],
    format: (step) => sizes[step],
  };
  const up = {
    name: "Mean class accuracy",
    ticks: ticksAround(results.map(({ mean }) => mean)),
    format: wholePercent,
  };
  const row = (name, index) => [
    [html(`i.stroke.${tone(index)}`), name],
    ...sizes.map((size) => (meanOf(name, size) === undefined ? "–" : points(meanOf(name, size)))),
  ];
  return card(
    "With fewer training photos",
    "From pixels alone.",
    plot("Accuracy against training photos", across, up, lines),
    table("With fewer training photos", ["Photos a class", ...sizes], names.map(row)),
  );
}

function matrixOf(result) {
  const rows = result.classes.map(({ confusion, paper_accuracy: paper }, id) => ({
    id,
    values: confusion,
    aside: paper === undefined ? undefined : points(paper),
  }));
  const mean = [
    `Mean ${percent(result.mean)}`,
    withPaper([result]) && `; the paper's, ${percent(result.paper_mean)}`,
  ];
  const look = {
    format: (share) => points(share, classes.length > 8 ? 0 : 1),
    aside: withPaper([result]) && "paper",
  };
  return html(".stack", heading("h3", result.name, mean), confusionMatrix(classes, rows, look));
}

const title = `${counted(methods.length, "method")} on ${counted(data.photos, "photo")}`;
const protocol =
  `${counted(data.splits, "split")} from seed ${data.seed}. Each trains on ${counted(data.per_class, "photo")} ` +
  `of each of the ${classes.length} classes, and tests on the rest.`;
const asides = [
  parts.length > 0 &&
    card(
      "What each part adds",
      "Look (V), concepts (C) and relations (S), from pixels alone.",
      meanChart(parts),
    ),
  fewPhotos.length > 0 && fewPhotosCard(),
].filter(Boolean);
showReport(
  title,
  {},
  heading("h1", title, protocol),
  card(
    "Mean class accuracy",
    "The spread is the standard deviation over the splits.",
    meanChart(methods),
  ),
  classesCard(),
  asides.length > 0 && html(".halves", asides),
  card(
    "Confusion matrices",
    "A row for each true class, with the percentage of its test photos that went to each class.",
    html(".halves", methods.map(matrixOf)),
  ),
  data.notes.length > 0 && card("Notes", false, lineList(data.notes)),
  failuresCard(data.failures),
);
