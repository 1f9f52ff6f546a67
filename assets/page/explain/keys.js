// A shortcut presses the visible control that names it in `data-hotkey`. Runs after bridge.js, in the same scope.
function press(hotkey) {
  const controls = [...tab.querySelectorAll("[data-hotkey]")];
  const control = controls.find((each) => each.dataset.hotkey === hotkey && !each.disabled && each.offsetParent);
  if (control?.tagName === "BUTTON") control.click();
  else control?.focus();
  if (control?.tagName === "TEXTAREA") control.selectionStart = control.value.length;
  return Boolean(control);
}

function keyInField(event, field) {
  if (event.key === "Escape" && field.dataset.edit) revert(field);
  if (event.key === "Escape") field.blur();
  if (event.key !== "Enter" || event.shiftKey || field.matches(".prose")) return;
  event.preventDefault();
  if (field.form) field.form.requestSubmit();
  else sendEdit(field);
}

document.addEventListener("keydown", (event) => {
  if (!tab.offsetParent || event.isComposing || event.altKey || tab.querySelector(":popover-open")) return;
  const control = event.ctrlKey || event.metaKey;
  const field = event.target.closest("input:not([type=radio]), textarea, select");
  let hotkey = event.key;
  if (control && event.key === "Enter") hotkey = "Ctrl+Enter";
  else if (field) return field.closest(".desk") && field.tagName !== "SELECT" && keyInField(event, field);
  else if (control) hotkey = { z: event.shiftKey ? "y" : "z", y: "y" }[event.key.toLowerCase()];
  if (hotkey === "j" || hotkey === "k") document.dispatchEvent(new CustomEvent("workbench:move", { detail: hotkey === "j" ? 1 : -1 }));
  else if (hotkey && press(hotkey)) event.preventDefault();
});
