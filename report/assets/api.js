// Calls the server that served this page, and asks for its token when it wants one.

let token = "";
let asking; // While the dialog is open: resolves when a token has been typed.

function askForToken() {
  const input = html("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    pattern: "[ -~]+",
    id: "token",
  });
  const dialog = html("dialog.card", { "aria-label": "Token" });
  return new Promise((resolve, reject) => {
    const onsubmit = (event) => {
      event.preventDefault();
      token = input.value.trim();
      resolve();
      dialog.close();
    };
    const form = html(
      "form.stack",
      { onsubmit },
      heading("h2", "This server needs a token", "The page forgets it when you leave."),
      token !== "" && html("p.against", { role: "alert" }, "The server refused that token."),
      html(".heading", html("label.note", { for: "token" }, "Token"), input),
      html("button.button.primary", "Continue"),
    );
    const onclose = () => {
      dialog.remove();
      asking = undefined;
      reject(new Error("This server needs a token."));
    };
    document.body.append(fill(dialog, [], [{ onclose }, form]));
    dialog.showModal();
  });
}

// Resolves to the answer's JSON, or throws an Error with a message for the user. `path` is
// relative, so that a proxy may put the page under any prefix.
async function call(path, options) {
  for (;;) {
    const sent = token;
    const headers = sent ? { Authorization: `Bearer ${sent}` } : {};
    const reply = await fetch(path, { ...options, headers }).catch(() => {
      throw new Error("The server cannot be reached.");
    });
    if (reply.status !== 401) {
      const body = await reply.json().catch(() => undefined);
      if (reply.ok && body) return body;
      throw new Error(body?.error?.message ?? `The server answered with status ${reply.status}.`);
    }
    if (sent === token) await (asking ??= askForToken());
  }
}

async function listModels() {
  return (await call("v1/models")).models;
}

async function classify(file, model) {
  if (file.size > data.max_image_bytes) {
    throw new Error(`the file is larger than the limit of ${data.max_image_bytes >> 20} MB`);
  }
  const body = await file.arrayBuffer().catch(() => {
    throw new Error("It cannot be read. If it is a folder, drop the photos that are in it.");
  });
  return call(`v1/classify?model=${encodeURIComponent(model)}&details=explanation`, {
    method: "POST",
    body,
  });
}
