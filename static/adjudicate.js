// The adjudication queue's keys. Each presses the control that shows it.

import { controlFor, hasModifier } from "./annotate/keys.js";

// A second key must not replace a ruling that is on its way.
let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));

document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea")) {
    if (event.key === "Escape") document.getElementById("item").focus();
    return;
  }
  if (hasModifier(event) || event.isComposing) return;
  const note = event.key === "/" && document.querySelector("textarea");
  const control = controlFor(event);
  if (note || control) event.preventDefault();
  if (note) note.focus();
  else if (control && !control.disabled && !isLeaving && !event.repeat) {
    isLeaving = true;
    control.click();
  }
});
