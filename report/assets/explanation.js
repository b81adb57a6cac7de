// Draws a v1.ClassifyResponse that holds an explanation.

const CLASSES_SHOWN = 8;
let chosenView = "Overlay";

// `photo` is a loaded <img>, or nothing if the browser cannot draw the file.
function pictureOf(photo, map, view) {
  const shape = photo
    ? Math.min(8, Math.max(1 / 4, photo.naturalWidth / photo.naturalHeight))
    : 4 / 3;
  const size = [Math.sqrt(shape), 1 / Math.sqrt(shape)].map((side) => Math.round(800 * side));
  const look = { opacity: view === "Overlay" ? 0.42 : 1, line: 1.6 };
  const layers = view !== "Photo" && [conceptCanvas(map, ...size, look), conceptTags(map)];
  return html(".picture", { style: { "--shape": shape } }, view !== "Concepts" && photo, layers);
}

function objectsOf({ concepts, relations }, names) {
  const seen = concepts.filter(({ share }) => share >= 0.005);
  const segment = ({ name, share }) =>
    html("i", { style: { flex: share, background: conceptColour(name, names) } });
  const entry = ({ name, share }) =>
    html("li", swatch(name, names), html("bdi", name), " ", html("span.soft", percent(share, 0)));
  return html(
    ".objects",
    html(".shares", seen.map(segment)),
    html("ul.row", { "aria-label": "Shares of the area" }, seen.map(entry)),
    html(
      "ul.chips",
      { "aria-label": "Relations" },
      relations.map((words) => html("li.chip", words)),
    ),
  );
}

function seenCard(name, photo, { concept_map: map, explanation }) {
  const stage = html(".stage");
  const draw = (view) => stage.replaceChildren(pictureOf(photo, map, view));
  let views = false;
  if (photo && hasCells(map)) {
    views = choice("View", ["Photo", "Overlay", "Concepts"], chosenView, (view) =>
      draw((chosenView = view)),
    );
  } else if (photo || hasCells(map)) {
    draw(photo ? "Photo" : "Concepts");
  }
  return html(
    "section.card.stack.seen",
    html(".row.apart", html("h2", fileName(name)), views),
    stage,
    !photo &&
      html("p.note", "The server read this photo, but this browser cannot draw its format."),
    hasCells(map)
      ? objectsOf(explanation, map.concepts)
      : html("p.note", "This model finds no concepts."),
  );
}

function probabilityBars({ classes, label }) {
  const row = ({ name, probability }) =>
    barRow(
      name,
      track(name === label ? "for" : "faint", probability),
      chance(probability),
      name === label,
    );
  const ranked = classes.toSorted((a, b) => b.score - a.score);
  const rest = ranked.splice(CLASSES_SHOWN);
  const together = chance(sum(rest.map(({ probability }) => probability)));
  return [
    html("ul.bars", { "aria-label": "Probabilities" }, ranked.map(row)),
    rest.length > 0 &&
      html(
        "details",
        html("summary", `${rest.length} more, ${together} in all`),
        html("ul.bars", rest.map(row)),
      ),
  ];
}

// Each part's bar starts where the one before ends, so that together they reach the margin.
function marginBars({ margin, top_class, runner_up }) {
  const parts = [
    ["Look (V)", margin.visual],
    ["Concepts (C)", margin.concepts],
    ["Relations (S)", margin.relations],
    ["Bias", margin.bias],
  ];
  const ends = [0];
  for (const [, value] of parts) ends.push(ends.at(-1) + value);
  const low = Math.min(...ends);
  const place = (value) => (value - low) / (Math.max(...ends) - low || 1);
  const row = ([name, value], i) =>
    barRow(
      name,
      track(value < 0 ? "against" : "for", place(ends[i + 1]), place(ends[i])),
      signed(value),
    );
  const total = barRow(
    "Margin",
    track("total", place(margin.total), place(0)),
    signed(margin.total),
    true,
  );
  const title = ["Why ", html("bdi", top_class), " and not ", html("bdi", runner_up)];
  return html(
    ".stack.why",
    heading("h2", title, "What made the gap between their scores."),
    html(
      "ul.bars",
      { "aria-label": "Margin", style: { "--zero": percent(place(0)) } },
      parts.map(row),
      total,
    ),
  );
}

function verdictCard(response) {
  const known = response.label !== NONE;
  const headline = html(
    ".row.apart.headline",
    html("h1", known ? response.label : "None of these"),
    known && html("span.number.for", chance(response.confidence)),
  );
  const unlike = html(
    "p.note",
    "The photo is unlike all the training photos. If it had to be one:",
  );
  return html(
    "section.card.stack.verdict",
    html(".stack", html(".heading", headline, !known && unlike), probabilityBars(response)),
    marginBars(response.explanation),
  );
}

function evidenceTile(image, number) {
  const parts = [image.visual_similarity, image.concept_similarity, image.relation_similarity];
  const [v, c, s] = parts.map((part) => part.toFixed(2));
  const title = `${image.name}\nSimilarity: look ${v}, concepts ${c}, relations ${s}`;
  const picture = hasCells(image.concept_map) && conceptThumbnail(image.concept_map);
  const item = tile(
    picture,
    [html("b", clipped(image.class_name)), number],
    [fileName(image.name, title)],
  );
  return fill(item, [], [{ title }]);
}

function evidenceCard({ pushed_for, pushed_against, most_similar, ...explanation }) {
  const list = (title, images, number) =>
    html(
      ".stack",
      html("h3", title),
      html(
        "ul.tiles",
        images.map((image) => evidenceTile(image, number(image))),
      ),
    );
  const push = ({ push }) => html(push < 0 ? "span.against" : "span.for", signed(push));
  const maps = [...pushed_for, ...pushed_against, ...most_similar].map(
    (image) => image.concept_map,
  );
  const others = explanation.support_images - pushed_for.length - pushed_against.length;
  const note = [
    maps.some(hasCells) && "Shown as their concept maps: a model keeps no photos. ",
    others > 0 &&
      `The other ${counted(others, "support image")} added ${signed(explanation.other_push)} to the margin.`,
  ];
  const lists = html(
    ".evidence",
    list(["Pushed hardest for ", html("bdi", explanation.top_class)], pushed_for, push),
    list("Pushed hardest against", pushed_against, push),
    list("Most similar", most_similar, ({ similarity }) => percent(similarity, 0)),
  );
  return card("The training images behind it", note, lists, conceptKey(maps));
}

// Resolves to the whole view. `source` is the photo's URL.
async function explanationView(name, source, response) {
  const image = html("img", { src: source, alt: "The photo" });
  const photo = await new Promise((resolve) => {
    image.onload = () => resolve(image);
    image.onerror = () => resolve(undefined);
  });
  const top = html(".pair", seenCard(name, photo, response), verdictCard(response));
  return html(".stack", top, evidenceCard(response.explanation));
}
