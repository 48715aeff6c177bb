"use strict";

// Folded tables and figures belong in a printout. Transcripts print as the reader left them.
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll("details.more:not([open])")];
  for (const details of unfolded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of unfolded) details.open = false;
});

// A figure is saved from the picture on the page, so that the page need not hold it three times.
document.addEventListener("click", async (event) => {
  const button = event.target.closest("button[data-save]");
  if (!button) return;
  const picture = Object.assign(new Image(), { src: button.closest("figure").querySelector("img").src });
  let href = picture.src;
  if (button.dataset.save.endsWith(".png")) {
    await picture.decode();
    const scale = 3;
    const canvas = Object.assign(document.createElement("canvas"), { width: scale * picture.width, height: scale * picture.height });
    canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL("image/png");
  }
  Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
});
