// Say so, near its cause, when a request fails.
for (const name of ["htmx:response:error", "htmx:error"]) {
  document.addEventListener(name, ({ detail }) => {
    const area = detail.ctx?.sourceElement.closest("[data-notices]");
    if (!area) return;
    const place = area.querySelector(".job") ?? area;
    const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
    const problem = problemOf(detail.ctx);
    const text = problem === "Admin API key required" ? "You are signed out. Reload the page." : problem;
    const asCode = (textContent) => Object.assign(document.createElement("code"), { textContent });
    notice.append(...text.split("`").map((part, place) => (place % 2 ? asCode(part) : part)));
    place.querySelector(":scope > .notice")?.remove();
    place.append(notice);
  });
}
