// Re-ranks the models as the weights move. The terms arrive scaled, so F^R is their weighted sum.
for (const root of document.querySelectorAll(".sliders")) {
  const { models, colours, presets, start, terms } = JSON.parse(root.querySelector("script").textContent);
  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const controls = add(root, "div", { className: "controls" });
  const list = add(root, "ol");
  let weights;

  const row = add(controls, "div", { className: "presets" });
  const buttons = presets.map((preset) => add(row, "button", { textContent: preset.name, onclick: () => set(preset) }));

  const sliders = ["Accuracy", "Time", "Memory", "Robustness"].map((name, index) => {
    const label = add(controls, "label");
    add(label, "span", { textContent: name });
    // Without autocomplete, the browser's Back puts no old positions under new numbers.
    const range = { type: "range", min: 0, max: 1, step: 0.01, autocomplete: "off" };
    const input = add(label, "input", { ...range, name: name.toLowerCase() });
    input.addEventListener("input", () => move(index, input.valueAsNumber));
    return { input, output: add(label, "output") };
  });
  const choice = add(controls, "label", { style: terms.length > 1 ? "" : "display: none" });
  add(choice, "span", { textContent: "Score" });
  const score = add(choice, "select", { onchange: draw, autocomplete: "off" });
  for (const { name } of terms) add(score, "option", { textContent: name });

  function set(preset) {
    weights = [...preset.weights];
    draw();
  }

  // The other weights keep their proportions and share what is left.
  function move(moved, value) {
    const rest = weights.reduce((sum, weight, index) => (index === moved ? sum : sum + weight), 0);
    weights.forEach((weight, index) => {
      weights[index] = index === moved ? value : (1 - value) * (rest > 1e-9 ? weight / rest : 1 / 3);
    });
    draw();
  }

  function draw() {
    sliders.forEach(({ input, output }, index) => {
      input.value = weights[index];
      output.textContent = weights[index].toFixed(2);
    });
    presets.forEach((preset, index) => {
      buttons[index].ariaPressed = preset.weights.every((weight, term) => Math.abs(weight - weights[term]) < 1e-9);
    });
    const values = terms[score.selectedIndex].values.map((scaled) =>
      scaled.reduce((sum, term, index) => sum + term * weights[index], 0),
    );
    list.replaceChildren();
    for (const model of [...models.keys()].sort((a, b) => values[b] - values[a])) {
      const item = add(list, "li");
      add(item, "span", { className: "name", textContent: models[model] });
      const bar = add(add(item, "span", { className: "track" }), "span");
      bar.style.cssText = `width: ${100 * values[model]}%; background: ${colours[model]}`;
      add(item, "span", { className: "value", textContent: values[model].toFixed(3) });
    }
  }
  set(presets[start]);
  addEventListener("pageshow", draw);
}
