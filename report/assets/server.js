// The server's page: takes photos, has each classified, and shows the chosen one.

const CALLS_AT_ONCE = 2;
const CLASSES_LISTED = 24;

const photos = []; // Each has a file, a url, a button and, once answered, a response or an error.
let models = [];
let chosen;
let running = 0;
let latestView;

const picker = html("input", {
  type: "file",
  multiple: true,
  hidden: true,
  accept: "image/*,.heic,.heif,.jxl,.dng,.cr2,.cr3,.nef,.arw,.raf,.orf,.rw2",
});
const pick = { onclick: () => picker.click() };
const modelList = html("select", { onchange: changeModel });
const strip = html(
  "nav.strip",
  { "aria-label": "Photos", hidden: true },
  html("button.add", pick, "+ Add photos"),
);
const result = html("div");
const status = html(".unseen", { role: "status" });

function welcome() {
  const { classes } = models[modelList.selectedIndex];
  const more = classes.length - CLASSES_LISTED;
  return html(
    "section.stack.welcome",
    html("img", { src: document.querySelector(".brand img").src, alt: "" }),
    html("h1", "Drop or paste a photo"),
    html(
      "p.soft",
      "See what the model calls it, what it found where, and which training images decided.",
    ),
    html("button.button.primary", pick, "Choose photos"),
    html("p.note", `This model knows ${classes.length} classes`),
    html(
      "ul.chips",
      classes.slice(0, CLASSES_LISTED).map((name) => html("li.chip", name)),
      more > 0 && html("li.chip.soft", `and ${more} more`),
    ),
  );
}

function message(title, text, retry) {
  const button = retry && html("button.button", { onclick: retry }, "Try again");
  return html("section.card.stack.message", html("h2", title), html("p.soft", text), button);
}

function viewOf(photo) {
  if (!photo) return welcome();
  if (photo.response) return explanationView(photo.file.name, photo.url, photo.response);
  if (photo.error)
    return message(`No answer for ${photo.file.name}`, photo.error, () => ask([photo]));
  return message(photo.file.name, "Classifying…");
}

async function show() {
  // While an answer is awaited, the last one stays in place, dimmed.
  const waiting = Boolean(chosen) && !chosen.response && !chosen.error;
  result.setAttribute("aria-busy", waiting);
  if (waiting && result.querySelector(".verdict")) return;
  const view = (latestView = viewOf(chosen));
  const node = await view;
  if (view !== latestView) return;
  result.replaceChildren(node);
  if (chosen && !waiting)
    status.textContent = `${chosen.file.name}: ${chosen.error ?? chosen.response.label}`;
}

function choose(photo) {
  chosen?.button.removeAttribute("aria-current");
  chosen = photo;
  photo.button.setAttribute("aria-current", true);
  photo.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  show();
}

function refresh(photo) {
  const { response, error } = photo;
  const sure = response && response.label !== NONE;
  photo.button.lastChild.replaceChildren(
    html(error ? "b.against" : "b", clipped(response?.label ?? (error ? "Failed" : "…"))),
    html(".note", sure ? chance(response.confidence) : clipped(photo.file.name)),
  );
  if (photo === chosen) show();
}

// Starts as many of the waiting photos as may run, the chosen one first.
function work() {
  while (running < CALLS_AT_ONCE) {
    const photo = chosen?.waiting ? chosen : photos.find(({ waiting }) => waiting);
    if (!photo) return;
    const model = modelList.value;
    photo.waiting = false;
    running++;
    classify(photo.file, model)
      .then(
        (response) => ({ response }),
        ({ message }) => ({ error: message }),
      )
      .then((outcome) => {
        running--;
        if (model === modelList.value) refresh(Object.assign(photo, outcome));
        work();
      });
  }
}

function ask(some) {
  for (const photo of some)
    refresh(Object.assign(photo, { waiting: true, response: undefined, error: undefined }));
  work();
}

function changeModel() {
  if (chosen) ask(photos);
  else show();
}

function add(files) {
  if (files.length === 0 || models.length === 0) return;
  const added = [...files].map((file) => {
    const photo = { file, url: URL.createObjectURL(file) };
    const onerror = ({ target }) => target.replaceWith(html("span.frame"));
    const picture = html("img.frame", { src: photo.url, alt: "", loading: "lazy", onerror });
    photo.button = html(
      "button",
      { title: file.name, onclick: () => choose(photo) },
      picture,
      html("span.words"),
    );
    return photo;
  });
  photos.unshift(...added);
  strip.firstChild.after(...added.map(({ button }) => button));
  strip.hidden = false;
  choose(added[0]);
  chosen.button.focus();
  ask(added);
}

async function start() {
  try {
    models = await listModels();
  } catch (error) {
    return result.replaceChildren(message("The models could not be listed", error.message, start));
  }
  modelList.replaceChildren(...models.map(({ name }) => html("option", { value: name }, name)));
  document.querySelector("header").append(html("label", html("span.note", "Model"), modelList));
  show();
}

picker.addEventListener("change", () => {
  add(picker.files);
  picker.value = ""; // So that the same file can be chosen again.
});
addEventListener("paste", (event) => add(event.clipboardData.files));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle(
      "dragging",
      type === "dragover" && event.dataTransfer.types.includes("Files"),
    );
    if (type === "drop") add(event.dataTransfer.files);
  });
}
main.append(picker, strip, result, status);
start();
