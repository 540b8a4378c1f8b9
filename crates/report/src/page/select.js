// Selecting a value marks the operations that define and use it. Escape clears the selection.
const banner = document.getElementById("selection");

function mark(selector, name) {
  document.querySelectorAll("." + name).forEach((element) => element.classList.remove(name));
  const found = document.querySelectorAll(selector);
  found.forEach((element) => element.classList.add(name));
  return found.length;
}

function select(element) {
  const value = element?.dataset.value ?? "none";
  mark(`[data-value="${value}"]`, "selected");
  const definitions = mark(`[data-defines~="${value}"]`, "defines");
  const uses = mark(`[data-uses~="${value}"]`, "uses");
  banner.hidden = !element;
  banner.textContent = `${element?.textContent}: ${definitions} definition(s) in red, ${uses} use(s) in green`;
}

document.addEventListener("click", (event) => select(event.target.closest("[data-value]")));
document.addEventListener("keydown", (event) => event.key === "Escape" && select(null));
window.addEventListener("hashchange", () => {
  document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", "");
});
