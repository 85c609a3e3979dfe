// A message past the server's limit would close the connection, so a large file sends only its size.

export function render({ model, el }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const input = make("input", { type: "file", style: "display: block; width: 100%; margin: 2px 0" });
  const label = make("label", { textContent: model.label });
  const clear = make("button", { style: "max-width: 100%", onclick: () => (model.value = {}) });
  label.append(input);
  el.append(label, clear);

  input.onchange = () => {
    const [file] = input.files;
    if (!file) return;
    const reader = new FileReader();
    reader.onload = () => {
      const content = reader.result.split(",")[1] ?? "";
      model.value = { name: file.name, size: file.size, content };
    };
    reader.readAsDataURL(file.size > model.limit ? new Blob() : file);
  };

  function update() {
    clear.hidden = !model.value.name;
    clear.textContent = `Clear ${model.value.name}`;
    // A file may also come from a preset, a link or Undo, or from before the page was last left.
    const shown = new DataTransfer();
    if (model.value.name) shown.items.add(new File([], model.value.name));
    input.files = shown.files;
  }

  model.on("value", update);
  update();
}
