// Say so, near its cause, when a request fails.
for (const name of ["htmx:response:error", "htmx:error"]) {
  document.addEventListener(name, ({ detail }) => {
    const area = detail.ctx?.sourceElement.closest("[data-notices]");
    if (!area) return;
    const place = area.querySelector(".job") ?? area;
    const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
    const problem = problemOf(detail.ctx);
    notice.textContent = problem === "Admin API key required" ? "You are signed out. Reload the page." : problem;
    place.querySelector(":scope > .notice")?.remove();
    place.append(notice);
  });
}
