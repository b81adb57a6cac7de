// Confusion matrices and plots.

// Each of `rows` is a true class: its `id` in `names`, and `values` for each of `names`. If `aside`
// names a last column, each row's own `aside` goes there.
function confusionMatrix(names, rows, { format = count, aside = false } = {}) {
  const line = ({ id, values, aside: last }) => {
    const total = sum(values);
    const cell = (value, column) => {
      if (value === 0) return html("td");
      // Mistakes are rare, and would not show on a straight scale.
      const heat = (value / total) ** (column === id ? 1 : 0.4);
      // Neither colour of text is clear on the middle shades, so they are skipped.
      const deep = heat > 0.7;
      const style = { "--heat": percent(deep ? Math.max(heat, 0.88) : 0.7 * heat) };
      const title = `${names[id]} taken for ${names[column]}: ${percent(value / total)}`;
      return html(
        `td${column === id ? ".right" : ""}${deep ? ".deep" : ""}`,
        { title, style },
        format(value),
      );
    };
    return html(
      "tr",
      html("th", { scope: "row" }, clipped(names[id])),
      values.map(cell),
      aside && html("td.aside", last),
    );
  };
  const columns = aside ? [...names, aside] : names;
  const head = html(
    "tr",
    html("th"),
    columns.map((name) => html("th", { scope: "col" }, clipped(name))),
  );
  const largest = Math.max(...rows.map(({ values }) => Math.max(...values)));
  const matrix = html(
    names.length > 8 ? "table.matrix.large" : "table.matrix",
    { style: { "--classes": columns.length, "--digits": format(largest).length } },
    html("thead", head),
    html("tbody", rows.map(line)),
  );
  return scrolling("Confusion matrix", matrix);
}

// Axes with rules. `x` and `y` each have a `name`, evenly spaced `ticks` and their `format`.
// `draw` gives the marks, from two functions that place a value along each axis.
function plot(label, x, y, draw) {
  const [left, right, top, bottom] = [62, 428, 10, 262];
  const along =
    ({ ticks }, from, to) =>
    (value) =>
      from + ((to - from) * (value - ticks[0])) / (ticks.at(-1) - ticks[0] || 1);
  const [placeX, placeY] = [along(x, left, right), along(y, bottom, top)];
  const text = (content, anchor, place) =>
    svg("text", { "text-anchor": anchor, ...place }, content);
  return svg(
    "svg.chart",
    { viewBox: "0 0 446 304", role: "img", "aria-label": label },
    y.ticks.map((tick) => [
      svg("path.rule", { d: `M${left} ${placeY(tick)}H${right}` }),
      text(y.format(tick), "end", { x: left - 8, y: placeY(tick) + 4 }),
    ]),
    x.ticks.map((tick) => text(x.format(tick), "middle", { x: placeX(tick), y: bottom + 19 })),
    text(x.name, "middle", { x: (left + right) / 2, y: bottom + 39 }),
    text(y.name, "middle", { transform: `translate(6 ${(top + bottom) / 2}) rotate(-90)` }),
    draw(placeX, placeY),
  );
}

const wholePercent = (share) => percent(share, 0);

// A share as a bar and a number, for a table's cell.
const meter = (share) => html(".meter", track("for", share), html("span.number", percent(share)));
