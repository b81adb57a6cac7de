// The page that `semscene explain` writes.

const view = await explanationView(data.name, data.picture, data.response);
showReport(data.name, data.response, view);
