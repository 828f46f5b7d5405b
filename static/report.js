// Say so when a request of the Run form fails.
for (const name of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(name, (event) => {
    const job = event.target.closest(".run")?.querySelector(".job");
    if (!job) return;
    const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
    notice.textContent = event.detail.xhr.status === 403 ? "You are signed out. Reload the page." : problemOf(event.detail.xhr);
    job.querySelector(".notice")?.remove();
    job.append(notice);
  });
}
