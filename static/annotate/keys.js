// What a key press means on the pages where people choose labels.

export const hasModifier = (event) => (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");

export function controlFor(event) {
  const byKey = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  // On a French keyboard digits need Shift, so their keys count without it too.
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  return (event.key && byKey(event.key.toLowerCase())) || (digit && byKey(digit));
}
