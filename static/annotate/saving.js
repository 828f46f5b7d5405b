// Send answers one request at a time, and keep each until the server has said that it is stored.

const RETRY_MS = 4000;
const desk = document.getElementById("desk");
export const form = () => document.getElementById("rating");

let unsaved = {};
let sending = null; // the move of the request in flight
let waiting = null; // the move to send after it
let failed = "stay"; // the move of the last request that failed
let clash; // the scheme that was answered elsewhere
let retry;

// Keys pressed now would land on an item that the person has not seen yet.
export const isMoving = () => [sending, waiting].some((move) => move && move !== "stay");
export const isSettled = () => !sending && !Object.keys(unsaved).length;

// The form's address names the person, the task, the item and its revision.
const draftKey = () => `unsaved ${form().getAttribute("action")}`;

function keepDraft() {
  if (Object.keys(unsaved).length) localStorage.setItem(draftKey(), JSON.stringify(unsaved));
  else localStorage.removeItem(draftKey());
}

export function takeDraft() {
  unsaved = form() ? JSON.parse(localStorage.getItem(draftKey()) ?? "{}") : {};
  return unsaved;
}

export function note(changes) {
  Object.assign(unsaved, changes);
  keepDraft();
  setStatus("Saving…");
}

// With an answer go those that it is meant to replace, so that one given meanwhile on another device is not lost.
export function noteAnswer(scheme, answer, before, accepted) {
  const replaces = new Set([...JSON.parse(unsaved[`replaces:${scheme}`] ?? "[]"), before]);
  note({ [`answer:${scheme}`]: answer, [`accepted:${scheme}`]: accepted ? "1" : "", [`replaces:${scheme}`]: JSON.stringify([...replaces]) });
}

export function settleClash(replace) {
  for (const kind of replace ? ["replaces"] : ["replaces", "answer", "accepted"]) delete unsaved[`${kind}:${clash}`];
  keepDraft();
  if (replace) send();
  else location.reload();
}

export const sendAgain = () => send(isSettled() ? failed : "stay");

export async function send(move = "stay", mayResend = true) {
  if (sending) {
    if (!waiting || waiting === "stay") waiting = move;
    return;
  }
  if (!form() || (move === "stay" && isSettled())) return;
  clearTimeout(retry);
  sending = move;
  const sent = { ...unsaved };
  const key = draftKey();
  const exchange = await request(move, sent);
  const next = waiting;
  sending = waiting = null;

  // A 200 whose body broke off has swapped nothing.
  if (exchange.response?.status !== 200 || exchange.status !== "swapped") {
    if (mayResend && exchange.response?.headers.has("X-CSRFToken")) return send(next ?? move, false);
    failed = move;
    return showFailure(exchange);
  }
  if (move !== "stay") {
    localStorage.removeItem(key);
    return desk.dispatchEvent(new CustomEvent("arrived"));
  }
  for (const name in sent) if (unsaved[name] === sent[name]) delete unsaved[name];
  keepDraft();
  document.getElementById("unsaved").hidden = true;
  if (isSettled()) setStatus("✓ Saved");
  if (next) await send(next);
  else desk.dispatchEvent(new CustomEvent("saved"));
}

async function request(move, values) {
  let exchange;
  const remember = ({ target, detail }) => {
    if (target === document.body) exchange = detail.ctx;
  };
  document.addEventListener("htmx:before:request", remember);
  // With no source, htmx sends these values alone, and not every control on the desk.
  const swap = move === "stay" ? "none" : "innerHTML";
  await htmx.ajax("POST", form().getAttribute("action"), { target: desk, swap, values: { ...values, move } });
  document.removeEventListener("htmx:before:request", remember);
  return exchange;
}

function showFailure(exchange) {
  const status = exchange.response?.status;
  const notice = document.getElementById("unsaved");
  const lost = !isSettled();
  notice.querySelector("b").textContent = lost ? "Not saved." : "Cannot move on.";
  notice.querySelector("span").textContent = problemOf(exchange) + (lost && status !== 409 ? " Your answer is kept here." : "");
  Object.assign(notice.querySelector("a"), { hidden: status !== 401, href: form().dataset.login });
  clash = status === 409 ? JSON.parse(exchange.text).answered_elsewhere : undefined;
  for (const button of notice.querySelectorAll("button")) button.hidden = (button.dataset.action === "retry") === Boolean(clash);
  notice.hidden = false;
  if (!lost) return;
  setStatus("Not saved");
  if (![400, 404, 409, 413].includes(status)) retry = setTimeout(send, RETRY_MS);
}

function setStatus(text) {
  document.getElementById("status").textContent = text;
}
