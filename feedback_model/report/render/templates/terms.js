"use strict";

// A term is a link into the glossary. Here it opens its definition in place instead.
{
  const bubble = Object.assign(document.createElement("div"), { id: "definition", className: "definition", hidden: true });
  bubble.setAttribute("role", "tooltip");
  document.body.append(bubble);
  let current = null;

  const close = () => {
    current?.setAttribute("aria-expanded", "false");
    current?.removeAttribute("aria-describedby");
    current = null;
    bubble.hidden = true;
  };
  const place = () => {
    const gap = 6;
    const word = current.getClientRects()[0];
    if (!word) return close();
    const left = Math.min(word.left, document.documentElement.clientWidth - bubble.offsetWidth - gap);
    const above = word.top - bubble.offsetHeight - gap;
    const fitsBelow = word.bottom + gap + bubble.offsetHeight <= innerHeight;
    bubble.style.left = `${Math.max(left, gap)}px`;
    bubble.style.top = `${fitsBelow || above < 0 ? word.bottom + gap : above}px`;
  };
  const toggle = (term) => {
    const wasOpen = term === current;
    close();
    if (wasOpen) return;
    const [name, meaning] = document.querySelector(term.hash).children;
    bubble.replaceChildren(Object.assign(document.createElement("b"), { textContent: name.textContent }), meaning.textContent);
    bubble.hidden = false;
    current = term;
    term.setAttribute("aria-expanded", "true");
    term.setAttribute("aria-describedby", bubble.id);
    place();
  };

  document.addEventListener("click", (event) => {
    const term = event.target.closest("a.term");
    if (term) {
      event.preventDefault();
      toggle(term);
    } else if (!bubble.contains(event.target)) close();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === " " && event.target.matches("a.term")) {
      event.preventDefault();
      toggle(event.target);
    } else if (event.key === "Escape" || event.key === "Tab") close();
  });
  for (const change of ["scroll", "resize"]) addEventListener(change, () => current && place(), true);
}
