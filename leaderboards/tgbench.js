/* Written by tgbench publish, which replaces any edit. */
// What every page gains from scripts. Each one can be read without them.
"use strict";

for (const element of document.querySelectorAll(".scripted")) element.hidden = false;

// An explanation also shows under a resting pointer.
document.addEventListener("pointerover", ({ target }) => {
  const button = target.closest("[popovertarget]");
  if (button) button.title = button.popoverTargetElement?.lastChild.textContent ?? "";
});

// Browsers leave a focused element where it is if any part shows, also under a pinned header.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(":focus-visible") || target.closest("[popover]")) return;
  for (const open of document.querySelectorAll("[popover]")) open.hidePopover?.();
  target.scrollIntoView({ block: "nearest", inline: "nearest" });
});

async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent);
    return "Copied";
  } catch {
    // A page served without TLS has no clipboard.
    getSelection().selectAllChildren(code);
    return document.execCommand("copy") ? "Copied" : "Selected";
  }
}

for (const block of document.querySelectorAll(".command")) {
  const button = Object.assign(document.createElement("button"), { textContent: "Copy" });
  button.className = "button";
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    button.textContent = await copy(block.querySelector("code"));
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  block.append(button);
}

// Puts a page's state into its address. Empty values are left out.
function remember(values) {
  const query = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  const address = new URL(location.href);
  address.search = query.toString();
  history.replaceState(null, "", address);
}
