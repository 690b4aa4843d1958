// Each element with data-key is a shortcut, and the list is made from them.
import { all, element, one } from "./page.js";

const controls = all("[data-key]");
const nameOf = (control) => control.ariaLabel ?? control.textContent.trim();

one(".keys")?.append(...controls.flatMap((control) => [
  element("dt", {}, element("kbd", {}, control.dataset.key)), element("dd", {}, nameOf(control)),
]));

addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), textarea, select");
  const command = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
  const control = controls.find(({ dataset }) => dataset.key === event.key);
  if (event.key === "Escape" && typing && !one("dialog[open]")) event.target.blur();
  if (!control || typing || command || one("dialog[open]")) return;
  event.preventDefault();
  if (control.matches("input")) control.focus(); else control.click();
});
