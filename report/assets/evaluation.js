// The page that `semscene evaluate` writes, from a v1.Evaluation.

const { evaluation, pictures } = data;
const { classes, photos, mistakes } = evaluation;
const names = classes.map(({ name }) => name);
const matrixRows = classes
  .map(({ predicted }, id) => ({ id, values: predicted }))
  .filter(({ id }) => classes[id].photos > 0);
const CONFUSIONS_SHOWN = 8;

function totals() {
  const none = sum(classes.map(({ none }) => none));
  return figures([
    ["Mean class accuracy", percent(evaluation.mean_class_accuracy), "Each class counts the same"],
    [
      "Photos right",
      percent(1 - mistakes / photos),
      `${count(photos - mistakes)} of ${count(photos)}`,
    ],
    ["Calibration error", evaluation.calibration_error.toFixed(3), "0 is perfect"],
    ["Labelled (none)", percent(evaluation.none_share), counted(none, "photo")],
    evaluation.labelled_pixels > 0 && [
      "Labelled pixels right",
      percent(evaluation.pixel_accuracy),
      "By the concept maps",
    ],
  ]);
}

function matrixCard() {
  const confusions = matrixRows
    .flatMap(({ id, values }) => values.map((value, column) => ({ id, column, value })))
    .filter(({ id, column, value }) => id !== column && value > 0)
    .sort((a, b) => b.value - a.value);
  const chip = ({ id, column, value }) =>
    html(
      "li.chip",
      html("b", `${count(value)} × `),
      html("bdi", names[id]),
      " taken for ",
      html("bdi", names[column]),
    );
  return card(
    "Confusion matrix",
    "A row for each true class, with its photos by their top class.",
    confusionMatrix(names, matrixRows),
    // A small matrix is read at a glance.
    names.length > CONFUSIONS_SHOWN &&
      html("ul.chips", confusions.slice(0, CONFUSIONS_SHOWN).map(chip)),
  );
}

function calibrationCard() {
  const axis = (name) => ({ name, ticks: [0, 0.2, 0.4, 0.6, 0.8, 1], format: wholePercent });
  const bins = evaluation.calibration.filter((bin) => bin.photos > 0);
  const marks = (x, y) => {
    const dot = (bin) => {
      const title = `${counted(bin.photos, "photo")}: ${percent(bin.confidence)} confident, ${percent(bin.accuracy)} right`;
      const r = 3 + 11 * Math.sqrt(bin.photos / photos);
      return svg(
        "circle.for",
        { cx: x(bin.confidence), cy: y(bin.accuracy), r },
        svg("title", title),
      );
    };
    return [
      svg("path.guide", { d: `M${x(0)} ${y(0)}L${x(1)} ${y(1)}` }),
      bins.toReversed().map(dot),
    ];
  };
  return card(
    "Calibration",
    "Dots below the line are overconfident. A larger dot holds more photos.",
    plot("Share right against confidence", axis("Confidence"), axis("Right"), marks),
  );
}

function classesCard() {
  const row = ({ name, photos, none, precision, accuracy }) => [
    name,
    count(photos),
    count(none),
    precision === undefined ? "–" : meter(precision),
    photos === 0 ? "–" : meter(accuracy),
  ];
  const shown = classes.filter(({ photos, precision }) => photos > 0 || precision !== undefined);
  return card(
    "Precision and recall",
    "Precision: the share right among photos given the class. Recall: the share right among the class's own.",
    html(
      ".classes",
      table("Classes", ["Class", "Photos", NONE, "Precision", "Recall"], shown.map(row)),
    ),
  );
}

function mistakeTile(mistake, index) {
  const map = hasCells(mistake.concept_map) && conceptThumbnail(mistake.concept_map);
  const verdict = html(
    "span.taken",
    html("b", clipped(mistake.true_class)),
    html("span.soft", "taken for"),
    html("b.against", clipped(mistake.top_class)),
  );
  const detail = mistake.none
    ? `labelled ${NONE}`
    : `true class ${chance(mistake.true_probability)}`;
  const views = html(".views", thumbnail(pictures[index]), map);
  return tile(views, [verdict, chance(mistake.confidence)], [fileName(mistake.path), detail]);
}

function mistakesCard() {
  const worst = evaluation.worst_mistakes;
  if (worst.length === 0) return card("No mistakes", "Every photo had its own class on top.");
  const which =
    worst.length < mistakes ? `${worst.length} of ${count(mistakes)}` : `All ${mistakes}`;
  return card(
    "The worst mistakes",
    `${which}, the most confident first. Photos in the wrong folder tend to turn up here.`,
    html("ul.tiles.mistakes", worst.map(mistakeTile)),
    conceptKey(worst.map(({ concept_map }) => concept_map)),
  );
}

// False if the model was trained on none of the photos.
function describeTrainingImages() {
  const { training_images: total, training_near_duplicates: copies } = evaluation;
  if (total === 0) return false;
  const detail = copies > 0 ? ` (near-duplicates: ${count(copies)})` : "";
  const subject = `${counted(total, "photo")} that the model was trained on${detail}`;
  return evaluation.training_images_included
    ? `Included ${subject}; the figures are optimistic.`
    : `Excluded ${subject}.`;
}

const title = `${evaluation.model} on ${counted(photos, "photo")}`;
showReport(
  title,
  evaluation,
  heading("h1", title, describeTrainingImages()),
  totals(),
  names.length > 12
    ? [matrixCard(), html(".pair.uneven", classesCard(), calibrationCard())]
    : [html(".pair", matrixCard(), calibrationCard()), classesCard()],
  mistakesCard(),
  failuresCard(evaluation.failures),
);
