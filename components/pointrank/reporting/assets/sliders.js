// Re-ranks the models as the weights move. The terms arrive scaled, so F^R is their weighted sum.
for (const root of document.querySelectorAll(".sliders")) {
  const { models, colours, weights, terms } = JSON.parse(root.querySelector("script").textContent);
  const add = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));
  const controls = add(root, "div", { className: "controls" });
  const list = add(root, "ol");

  const sliders = ["Accuracy", "Time", "Memory", "Robustness"].map((name, index) => {
    const label = add(controls, "label");
    add(label, "span", { textContent: name });
    const input = add(label, "input", { type: "range", name: name.toLowerCase(), min: 0, max: 1, step: "any" });
    input.addEventListener("input", () => move(index, input.valueAsNumber));
    return { input, output: add(label, "output") };
  });
  const choice = add(controls, "label", { style: terms.length > 1 ? "" : "display: none" });
  add(choice, "span", { textContent: "Score" });
  const score = add(choice, "select", { onchange: draw });
  for (const { name } of terms) add(score, "option", { textContent: name });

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
    const values = terms[score.selectedIndex].values.map((row) =>
      row.reduce((sum, term, index) => sum + term * weights[index], 0),
    );
    list.replaceChildren();
    for (const model of [...models.keys()].sort((a, b) => values[b] - values[a])) {
      const item = add(list, "li");
      add(item, "span", { className: "name", textContent: models[model], title: models[model] });
      const bar = add(add(item, "span", { className: "track" }), "span");
      bar.style.cssText = `width: ${100 * values[model]}%; background: ${colours[model]}`;
      add(item, "span", { className: "value", textContent: values[model].toFixed(3) });
    }
  }
  draw();
}
