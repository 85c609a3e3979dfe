// What belongs to the whole window: its address, its viewport, and word that the server has gone.

const ASKING = 2000; // Milliseconds between two questions to the server.
const SILENCE = 10000; // Without an answer.

export function render({ model, el, view }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const alert = make("div", { role: "alert", hidden: true });
  el.append(alert);
  let [asked, lost] = [null, false];

  function say(text) {
    [alert.textContent, alert.hidden] = [text, !text];
  }

  setInterval(() => {
    if (lost) return;
    if (asked === null) {
      asked = performance.now();
      model.send_msg("there?");
    } else if (performance.now() - asked > SILENCE) {
      say("The server does not answer, so nothing on this page is running. Waiting for it…");
    }
  }, ASKING);
  model.on("msg:custom", () => {
    asked = null;
    if (!lost) say("");
  });

  view.model.document.on_event("connection_lost", () => {
    lost = true;
    say("The server is gone, so nothing on this page is running. When it is back, reload: the address keeps your fields.");
  });
  document.head.append(make("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }));
  addEventListener("beforeunload", (event) => model.unsaved && !lost && event.preventDefault());
  const follow = () => model.query && history.replaceState(null, "", `?${model.query}`);
  model.on("query", follow);
  follow();
}
