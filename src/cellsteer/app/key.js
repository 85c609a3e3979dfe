// A radio button in each state's colour. Names enter the page as text, never as markup.

export function render({ model, el }) {
  const [group, title, list] = ["fieldset", "legend", "div"].map((tag) => document.createElement(tag));
  title.textContent = "States. Choose the one to draw with.";
  group.append(title, list);
  el.append(group);

  function entry(name, state) {
    const [label, button] = ["label", "input"].map((tag) => document.createElement(tag));
    Object.assign(button, { type: "radio", name: "state", onchange: () => (model.value = state) });
    button.style.background = model.colours[state];
    label.append(button, name);
    return label;
  }

  function choose() {
    list.querySelectorAll("input").forEach((button, state) => (button.checked = state === model.value));
  }

  function show() {
    list.replaceChildren(...model.names.map(entry));
    choose();
  }

  model.on(["names", "colours"], show);
  model.on("value", choose);
  show();
}
