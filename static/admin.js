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
