// A button that asks the server for a file, and saves it.

export function render({ model, el }) {
  const button = Object.assign(document.createElement("button"), { textContent: model.label });
  button.onclick = () => model.send_msg("file");
  el.append(button);

  model.on("msg:custom", (content) => {
    const bytes = Uint8Array.from(atob(content), (character) => character.charCodeAt(0));
    const href = URL.createObjectURL(new Blob([bytes]));
    Object.assign(document.createElement("a"), { href, download: model.filename }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}
