// A box for a number, which hands over what was typed. A browser's own would round, clamp or drop it.

export function render({ model, el }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const label = make("label", { htmlFor: "box" });
  const range = make("span", { id: "range" });
  const input = make("input", { id: "box", autocomplete: "off" });
  input.setAttribute("aria-describedby", "range");
  el.append(label, range, input);

  function show() {
    [label.textContent, range.textContent] = [model.label, model.range];
    [input.value, input.placeholder] = [model.value ?? "", model.placeholder];
    input.inputMode = model.signed ? "text" : "decimal"; // A phone's number pad has no minus.
  }

  input.onchange = () => (model.value = input.value);
  input.onkeydown = (event) => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    const next = Number((Number(input.value) + way * model.step).toPrecision(12));
    if (Number.isNaN(next)) return;
    event.preventDefault();
    model.value = Math.min(Math.max(next, model.low ?? -Infinity), model.high ?? Infinity);
  };
  model.on(["label", "range", "value", "placeholder"], show);
  show();
}
