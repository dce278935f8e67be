const entries = [...document.querySelectorAll("[data-filtered]")].map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

document.getElementById("filter").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element, text } of entries) element.hidden = !words.every((word) => text.includes(word));
  const shown = entries.filter(({ element }) => !element.hidden).length;
  document.getElementById("shown").textContent = words.length ? `${shown} of ${entries.length}` : "";
});

document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches(".copyable button")) return;
  const block = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
  } catch {
    // The clipboard is closed to pages served over plain HTTP.
    getSelection().selectAllChildren(block);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
});
