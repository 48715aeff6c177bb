"use strict";

// What the reader typed, in any case, with any kind of apostrophe, quote and space.
function searchPattern(typed) {
  const source = typed
    .trim()
    .normalize()
    .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
    .replace(/['‘’ʼ`´′]/g, "['‘’ʼ`´′]")
    .replace(/["“”]/g, '["“”]')
    .replace(/\s+/g, "\\s+");
  return source ? new RegExp(source, "giu") : null;
}

// A match may run across the marks of an explanation, so it is marked in each piece of text that it touches.
function markMatches(element, pattern) {
  for (const mark of element.querySelectorAll("mark.found")) mark.replaceWith(...mark.childNodes);
  element.normalize();
  if (!pattern) return;
  const matches = [...element.textContent.matchAll(pattern)].reverse();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const pieces = [];
  for (let start = 0; walker.nextNode(); start += walker.currentNode.length) pieces.push([walker.currentNode, start]);
  for (const [piece, start] of pieces) {
    for (const match of matches) {
      const from = Math.max(match.index - start, 0);
      const to = Math.min(match.index + match[0].length - start, piece.length);
      if (from >= to) continue;
      const range = new Range();
      range.setStart(piece, from);
      range.setEnd(piece, to);
      range.surroundContents(Object.assign(document.createElement("mark"), { className: "found" }));
    }
  }
}
