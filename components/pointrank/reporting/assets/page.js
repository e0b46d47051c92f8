// Folded tables belong in a printed report.
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((table) => (table.open = true)));

// MLflow's viewer shows the page from a blob, where following a link would leave it.
for (const link of document.querySelectorAll("nav a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  });
}
