// The annotation page: choices, keys, undo and the person's preferences.

import { controlFor, hasModifier } from "./keys.js";
import "./presence.js";
import { form, isMoving, isSettled, note, noteAnswer, send, sendAgain, settleClash, takeDraft } from "./saving.js";

const COMMENT_PAUSE_MS = 600;
// A key pressed twice must not label the item that the first press moved on to.
const SECOND_PRESS_MS = 400;
const desk = document.getElementById("desk");
const help = document.getElementById("help");
const advance = document.getElementById("advance");
const instructions = document.getElementById("instructions");
const field = (name) => form().elements[name];
const isDone = () => document.getElementById("progress").dataset.done === "true";

const history = []; // for undo: the page, and the answers that a choice replaced
let shown = {}; // the answers on the page before the latest change
let advances = false;
let reasoningOpen = false;
let commentTimer;
let advancedAt = -Infinity;

function show(name, value) {
  const control = field(name);
  if (control instanceof RadioNodeList) for (const radio of control) radio.checked = radio.value === value;
  else if (control?.type === "checkbox") control.checked = Boolean(value);
  else if (control) control.value = value;
  shown[name] = value;
}

function choose(answers, { accepted = false, undoing = false } = {}) {
  const changed = Object.entries(answers).filter(([name, value]) => (shown[name] ?? "") !== value);
  if (!changed.length) return;
  if (!undoing) {
    const before = Object.fromEntries(changed.map(([name]) => [name, shown[name] ?? ""]));
    history.push({ page: form().dataset.page, before });
  }
  advances = !undoing && !isDone();
  for (const [name, value] of changed) {
    noteAnswer(name.replace("answer:", ""), value, shown[name] ?? "", accepted);
    show(name, value);
  }
  send();
}

// The key accepts only where the person has not answered, so that it never overwrites a choice unseen.
function accept(button) {
  const buttons = [...desk.querySelectorAll("[data-action=accept]")];
  const open = buttons.filter((each) => !shown[`answer:${each.dataset.scheme}`]);
  const chosen = button ? [button] : open.length ? open : buttons.length === 1 ? buttons : [];
  choose(Object.fromEntries(chosen.map(({ dataset }) => [`answer:${dataset.scheme}`, dataset.label])), { accepted: true });
}

async function undo() {
  const last = history.at(-1);
  if (!last) return;
  if (last.page !== form()?.dataset.page) {
    if (!isSettled()) return;
    await htmx.ajax("GET", last.page, { source: desk, target: desk, select: "#desk > *" });
    if (last.page !== form()?.dataset.page) return;
    window.history.replaceState(null, "", last.page);
    arrive();
  }
  choose(history.pop().before, { undoing: true });
}

function move(where) {
  if (form()) send(where);
  else desk.querySelector(`[data-move=${where}]`)?.click();
}

function setReasoning(open) {
  reasoningOpen = open;
  for (const details of desk.querySelectorAll(".reasoning")) details.open = open;
}

function setUnfolded(open) {
  localStorage.unfolded = open;
  for (const details of desk.querySelectorAll(".fold:not(.source)")) details.open = open;
}

function arrive() {
  advances = false;
  const draft = takeDraft();
  if (!form()) return;
  shown = Object.fromEntries(new FormData(form()));
  // On a slow line, a person can choose or type before this script is there.
  for (const input of form().querySelectorAll("input:checked:not([checked])")) draft[input.name] = input.value;
  for (const option of form().querySelectorAll("option:checked:not([selected], [value=''])")) draft[option.parentNode.name] = option.value;
  if (field("comment").value !== field("comment").defaultValue) draft.comment = field("comment").value;
  for (const [name, value] of Object.entries(draft)) show(name, value);
  if (!isSettled()) {
    note(draft);
    send();
  }
  if (localStorage.unfolded === "true") setUnfolded(true);
  const item = document.getElementById("item");
  item.focus({ preventScroll: true });
  // On a narrow screen the whole page scrolls, and was left at the last item's buttons.
  if (item.getBoundingClientRect().top < 0) item.scrollIntoView();
}

const ACTIONS = {
  accept,
  undo,
  retry: sendAgain,
  replace: () => settleClash(true),
  keep: () => settleClash(false),
  unfold: () => setUnfolded(localStorage.unfolded !== "true"),
  help: () => help.showModal(),
};
const KEYS = {
  Enter: () => move("unlabelled"),
  ArrowRight: () => move("next"),
  ArrowLeft: () => move("previous"),
  Backspace: undo,
  "=": () => accept(),
  ".": () => setReasoning(!reasoningOpen),
  ",": ACTIONS.unfold,
  "/": () => form() && field("comment").focus(),
  ">": () => move("skip"),
  "!": () => form() && field("flagged").click(),
  "?": ACTIONS.help,
};

document.addEventListener("keydown", (event) => {
  if (help.open || event.isComposing) return;
  const { target, key } = event;
  if (target.matches("textarea")) {
    if (key === "Escape") document.getElementById("item").focus();
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) move("unlabelled");
    if (isMoving()) event.preventDefault();
    return;
  }
  if (hasModifier(event)) return;
  if (key === "Enter" && target.matches("a, button, summary")) return;
  if (target.matches("select") && key !== "Enter" && key !== "Backspace") return;
  const choice = controlFor(event);
  if (!KEYS[key] && !choice) return;
  event.preventDefault();
  if (isMoving() || (event.repeat && !key.startsWith("Arrow"))) return;
  if (KEYS[key] && choice?.dataset.key !== key) return KEYS[key]();
  if (performance.now() - advancedAt < SECOND_PRESS_MS) return;
  if (target.matches("summary")) document.getElementById("item").focus({ preventScroll: true });
  choose({ [choice.name ?? choice.closest("select").name]: choice.value });
  choice.closest("fieldset").scrollIntoView({ block: "nearest" });
});

document.addEventListener("click", (event) => {
  if (isMoving() && desk.contains(event.target)) return event.preventDefault();
  const control = event.target.closest("[data-action], summary");
  if (control?.dataset.action) ACTIONS[control.dataset.action](control);
  // After a click, Enter should move on and not press the same thing again.
  if (event.detail && !help.open && (control || event.target.closest(".choice, .flag, #theme"))) {
    setTimeout(() => document.getElementById("item")?.focus({ preventScroll: true }));
  }
});

desk.addEventListener("change", ({ target }) => {
  if (target.name.startsWith("answer:")) choose({ [target.name]: target.value });
  if (target.name !== "flagged") return;
  advances = false;
  note({ flagged: target.checked ? "1" : "" });
  send();
});
desk.addEventListener("input", ({ target }) => {
  if (target.name !== "comment") return;
  advances = false;
  note({ comment: target.value });
  clearTimeout(commentTimer);
  commentTimer = setTimeout(send, COMMENT_PAUSE_MS);
});
desk.addEventListener("submit", (event) => {
  event.preventDefault();
  move(event.submitter.value);
});
desk.addEventListener("saved", () => {
  if (!advance.checked || !advances || !isDone()) return;
  advancedAt = performance.now();
  move("unlabelled");
});
desk.addEventListener("arrived", arrive);
// The waiting page asks again by itself, and may be given an item.
desk.addEventListener("htmx:after:swap", ({ detail }) => detail.ctx.sourceEvent.type === "every" && arrive());
desk.addEventListener("htmx:after:process", () => setReasoning(reasoningOpen));
desk.addEventListener("toggle", ({ target }) => target.matches(".reasoning") && (reasoningOpen = target.open), true);
help.addEventListener("close", () => document.getElementById("item")?.focus());

advance.checked = localStorage.advance === "true";
advance.addEventListener("change", () => (localStorage.advance = advance.checked));
if (instructions) {
  instructions.open = localStorage.instructions !== "false";
  instructions.addEventListener("toggle", () => (localStorage.instructions = instructions.open));
}
arrive();
