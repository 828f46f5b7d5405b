// What the admin pages' forms have in common.

// The server hangs up on a file that is too large, and the browser would only say that the connection broke.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.largest) return;
  const tooLarge = target.files[0]?.size > Number(target.dataset.largest);
  target.setCustomValidity(tooLarge ? "This file is too large to upload. Use the command line." : "");
  target.reportValidity();
});

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return event.preventDefault();
  if (form.dataset.busy) form.querySelector("[role=status]").textContent = form.dataset.busy;
});

document.addEventListener("focusin", ({ target }) => target.matches("input.secret") && target.select());

// Each cell of a wide table is told its column's heading, which it shows on a phone. Headings that sort must stay.
function labelCells() {
  for (const table of document.querySelectorAll(".rows:not(.labelled):has(thead tr > :nth-child(4)):not(:has(thead a))")) {
    const spread = (row) => [...row.cells].flatMap((cell) => Array(cell.colSpan).fill(cell));
    const headings = spread(table.tHead.rows[0]).map((cell) => cell.textContent.trim());
    for (const row of table.querySelectorAll("tbody tr")) {
      spread(row).forEach((cell, place) => headings[place] && cell.colSpan === 1 && (cell.dataset.heading = headings[place]));
    }
    table.classList.add("labelled");
  }
}
labelCells();
document.addEventListener("htmx:after:settle", labelCells);
