// The page that `semscene classify -o FILE.html` writes.

const FIRST_SHOWN = 24;

function photoTile({ picture, path, confidence }) {
  return tile([thumbnail(picture), track("for", confidence)], [fileName(path), chance(confidence)]);
}

function groupCard({ label, photos, shown }, index) {
  const tiles = html("ul.tiles");
  const draw = (some) => tiles.append(...some.map(photoTile));
  draw(shown.slice(0, FIRST_SHOWN));
  const onclick = ({ target }) => {
    draw(shown.slice(FIRST_SHOWN));
    target.remove();
    fill(tiles.children[FIRST_SHOWN], [], [{ tabindex: -1 }]).focus();
  };
  const leftOut = photos - shown.length;
  const note = [
    counted(photos, "photo"),
    label === NONE
      ? " unlike all the training photos, each with its top class's probability."
      : ".",
    leftOut > 0 &&
      ` This page holds the ${count(shown.length)} least certain, and leaves out ${count(leftOut)}` +
        ` that are at least as certain as the last (${chance(shown.at(-1).confidence)}).`,
  ];
  const more = shown.length - FIRST_SHOWN;
  const button = more > 0 && html("button.button", { onclick }, `Show ${count(more)} more`);
  return card(label, note, { id: `label-${index}` }, tiles, button);
}

function overview() {
  const most = Math.max(data.failed, ...data.groups.map(({ photos }) => photos));
  const row = (name, target, tone, photos) =>
    html(
      "li",
      html("a", { href: `#${target}` }, clipped(name)),
      track(tone, photos / most),
      html("span.number", count(photos)),
    );
  const rows = data.groups.map(({ label, photos }, index) =>
    row(label, `label-${index}`, label === NONE ? "faint" : "for", photos),
  );
  const failed = data.failed > 0 && row("Failed", "failed", "against", data.failed);
  return html("nav.card", { "aria-label": "Labels" }, html("ul.bars", rows, failed));
}

const labelled = sum(data.groups.map(({ photos }) => photos));
const held = sum(data.groups.map(({ shown }) => shown.length));
const summary = [
  "By label, the least certain first.",
  held < labelled &&
    ` The page holds ${count(held)} of them; write a .csv or .jsonl file to list every one.`,
];
const title = counted(labelled + data.failed, "photo");
showReport(
  title,
  data,
  heading("h1", title, summary),
  overview(),
  data.groups.map(groupCard),
  failuresCard(data.failures, data.failed),
);
