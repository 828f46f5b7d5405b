// Show what a finished run changed, and give the editor and the filters their shortcuts.
document.addEventListener("judged", ({ detail }) => {
  if (document.querySelector("[data-reloads]")) location.reload();
  if (!document.querySelector("#review")) return;
  htmx.ajax("GET", detail.url, { target: "#review", select: "#review", swap: "outerHTML show:top showTarget:window", push: detail.url });
});

document.addEventListener("change", ({ target }) => target.matches(".filters select") && target.form.requestSubmit());

// A run's progress shows beneath its button, which on a low screen is out of sight.
document.addEventListener("click", ({ target }) => {
  if (target.closest("#editor .main button")) document.querySelector(".estimate").scrollIntoView({ block: "nearest" });
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.closest("#editor")) {
    document.querySelector("#try").click();
  }
});

// Saving waits for a pause in the typing, which leaving the page must not cut short.
let isUnsaved = false;
document.addEventListener("input", ({ target }) => (isUnsaved ||= Boolean(target.closest("#editor"))));
document.addEventListener("htmx:before:request", ({ target }) => (isUnsaved &&= target.id !== "saver"));
document.addEventListener("submit", ({ target }) => (isUnsaved &&= target.id !== "editor"));
addEventListener("pagehide", () => {
  const saver = document.querySelector("#saver");
  if (isUnsaved) navigator.sendBeacon(saver.getAttribute("hx-post"), new FormData(saver.closest("form")));
});
