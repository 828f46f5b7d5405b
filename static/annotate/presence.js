// Where items are shared out, keep this one while the person is at it, and free it when they go.

import { form } from "./saving.js";

const IDLE_MS = 10 * 60_000;
const LONGEST_PAUSE_MS = 30_000;
let lastSign = Date.now();

function tell(fields = {}) {
  const address = form()?.dataset.presence;
  const csrf_token = document.querySelector("meta[name=csrf-token]").content;
  if (address) navigator.sendBeacon(address, new URLSearchParams({ csrf_token, ...fields }));
}

function renew() {
  if (Date.now() - lastSign < IDLE_MS) tell();
  setTimeout(renew, Math.min(LONGEST_PAUSE_MS, (form()?.dataset.lease ?? Infinity) * 333));
}

for (const name of ["keydown", "pointermove", "scroll"]) document.addEventListener(name, () => (lastSign = Date.now()), true);
addEventListener("pagehide", () => tell({ left: "1" }));
// Soon, since after a reload the earlier page's farewell may arrive last.
setTimeout(renew, 2000);
