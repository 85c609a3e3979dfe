// The Python lines, as text, in a box that scrolls.

export function render({ model, el }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const button = make("button", { textContent: "Copy the Python lines" });
  const note = make("span", { role: "status" });
  const lines = make("pre", { tabIndex: 0, role: "region", ariaLabel: "The Python lines" });
  el.append(button, note, lines);

  // `navigator.clipboard` is missing on a class's network, whose address is not https.
  button.onclick = () => {
    const copy = (event) => {
      event.clipboardData.setData("text/plain", model.object);
      event.preventDefault();
    };
    document.addEventListener("copy", copy, { once: true });
    note.textContent = document.execCommand("copy") ? "Copied." : "Select the lines, and copy them.";
    document.removeEventListener("copy", copy);
  };

  const show = () => ([lines.textContent, note.textContent] = [model.object, ""]);
  model.on("object", show);
  show();
}
