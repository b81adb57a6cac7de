// What every page shares. Names come from users, so they enter the page only as text nodes and
// attribute values, through these functions, and never as markup.

const main = document.querySelector("main");
const NONE = "(none)";

// Takes attributes, `style` as an object, listeners as `on<event>`, and children, nested or false.
function fill(node, classes, parts) {
  if (classes.length) node.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part === false || part === undefined) continue;
    if (part instanceof Node || typeof part !== "object") {
      node.append(part);
      continue;
    }
    for (const [key, value] of Object.entries(part)) {
      if (key === "style") Object.entries(value).forEach((rule) => node.style.setProperty(...rule));
      else if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
      else if (value !== false) node.setAttribute(key, value);
    }
  }
  return node;
}

// html("p.note", {title: "..."}, "text")
function html(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), classes, parts);
}

function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const count = (number) => Number(number).toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const signed = (value, digits = 2) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);

// A probability, never rounded to certainty.
function chance(probability) {
  if (probability < 0.0005) return "<0.1%";
  return probability >= 0.9995 ? ">99.9%" : percent(probability);
}

// One line of text, cut short if it must be.
const clipped = (text, title = text) => html("bdi.clip", { title }, text);

// The last part of a path. Such names differ most at their ends, so it is the start that is cut.
function fileName(path, title = path) {
  return html("span.clip.tail", { title }, html("bdi", path.slice(path.lastIndexOf("/") + 1)));
}

function heading(tag, title, note) {
  return html(".heading", html(tag, title), note && html(tag === "h1" ? "p.soft" : "p.note", note));
}

const card = (title, note, ...parts) =>
  html("section.card.stack", heading("h2", title, note), parts);

// A bar that covers `from` to `to` of its track, both from 0 to 1.
function track(tone, to, from = 0) {
  const style = { left: percent(Math.min(from, to)), width: percent(Math.abs(to - from)) };
  return html(`span.track.${tone}`, html("i", { style }));
}

// A row of a `ul.bars`.
function barRow(name, bar, value, strong = false) {
  return html(strong ? "li.strong" : "li", clipped(name), bar, html("span.number", value));
}

// An item of a `ul.tiles`: a picture over lines that each have a left side and perhaps a number.
function tile(picture, ...lines) {
  const line = ([left, number], index) =>
    html(index > 0 ? ".row.apart.note" : ".row.apart", left, number && html("span.number", number));
  return html("li", html("figure", picture, html("figcaption", lines.map(line))));
}

function thumbnail(uri) {
  return uri ? html("img.frame", { src: uri, alt: "" }) : html(".frame", "No picture");
}

// Each of `items` is [name, value, note].
function figures(items) {
  const figure = ([name, value, note]) =>
    html(".card", html("dt", name), html("dd", value), note && html("dd.note", note));
  return html("dl.figures", items.filter(Boolean).map(figure));
}

// A box that scrolls, by keyboard too, when a table is too large for it.
function scrolling(label, table) {
  return html(".scroll", { tabindex: 0, role: "region", "aria-label": label }, table);
}

// Each row's first cell is its heading.
function table(label, columns, rows) {
  const row = ([name, ...cells]) =>
    html(
      "tr",
      html("th", { scope: "row" }, name),
      cells.map((cell) => html("td", cell)),
    );
  const head = html(
    "thead",
    html(
      "tr",
      columns.map((name) => html("th", name)),
    ),
  );
  return scrolling(label, html("table.ruled", head, html("tbody", rows.map(row))));
}

// Radio buttons, one for each of `options`. Calls `choose` with the first choice and each change.
function choice(label, options, chosen, choose) {
  const option = (text) => {
    const state = { checked: text === chosen, onchange: () => choose(text) };
    return html("label", html("input", { type: "radio", name: label }, state), text);
  };
  choose(chosen);
  return html(".switch", { role: "radiogroup", "aria-label": label }, options.map(option));
}

const lineList = (lines) =>
  html(
    "ul.lines",
    { tabindex: 0 },
    lines.map((line) => html("li", line)),
  );

// `lines` are the first of `total` failures.
function failuresCard(lines, total = lines.length) {
  const note = total > lines.length && `These are the first ${count(lines.length)}.`;
  return (
    total > 0 && card(`${counted(total, "photo")} failed`, note, { id: "failed" }, lineList(lines))
  );
}

// Fills the page of a report, and names the model if it is about one.
function showReport(title, { model, model_version }, ...parts) {
  document.title = `${title} · semscene`;
  if (model)
    document
      .querySelector("header")
      .append(html(".note", clipped(`Model ${model} · ${model_version}`)));
  fill(main, [], parts);
}
