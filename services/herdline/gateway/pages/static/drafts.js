// What someone has entered in a form and not yet sent. It outlasts a refresh, a reload and a new login in the same tab.
"use strict";

const edited = new Set();
const isTicked = (field) => field.type === "checkbox" || field.type === "radio";

// A name for a field that a reloaded page gives it too.
function fieldKey(field) {
  const part = field.closest("[id]");
  return JSON.stringify([part?.getAttribute("id"), field.name, [...(part ?? document).querySelectorAll(`[name="${CSS.escape(field.name)}"]`)].indexOf(field)]);
}

function saveDrafts() {
  for (const field of edited) if (!field.isConnected) edited.delete(field);
  // A file cannot be put back, and its form's other choices are for that file alone.
  const kept = [...edited].filter((field) => field.type !== "password" && !field.form.querySelector("[type=file]"));
  const values = Object.fromEntries(kept.map((field) => [fieldKey(field), isTicked(field) ? field.checked : field.value]));
  if (document.body.matches(".farm")) sessionStorage.drafts = JSON.stringify({ address: location.href, values });
}

function forgetDrafts(form = document) {
  for (const field of edited) if (form.contains(field)) edited.delete(field);
  saveDrafts();
}

function restoreDrafts() {
  const { address, values } = JSON.parse(sessionStorage.drafts ?? "{}");
  for (const field of address === location.href ? document.querySelectorAll("form[method=post] [name]:is(input, select, textarea)") : []) {
    const value = values[fieldKey(field)];
    if (value === undefined) continue;
    field[isTicked(field) ? "checked" : "value"] = value;
    edited.add(field);
    field.closest("details")?.setAttribute("open", "");
  }
  saveDrafts();
}

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[method=post]")) return;
  // Choosing one radio button changes the others too.
  for (const field of target.type === "radio" ? target.form.querySelectorAll("[type=radio]") : [target]) edited.add(field);
  saveDrafts();
});
