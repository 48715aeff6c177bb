"use strict";

for (const viewer of document.querySelectorAll(".viewer")) {
  const list = viewer.querySelector(".conversations");
  const control = (name) => viewer.querySelector(`[name=${name}]`);
  const items = [...list.children].map((node, index) => ({
    node,
    index,
    score: Number(node.dataset.score),
    flagged: Number(node.dataset.flagged),
    systems: node.dataset.systems.split(" "),
    flags: node.dataset.flags.split(" ").filter(Boolean),
    text: [...node.querySelectorAll(".said, .id")].map((part) => part.textContent).join("\n").toLowerCase(),
  }));
  const orders = {
    input: (a, b) => a.index - b.index,
    lowest: (a, b) => a.score - b.score,
    highest: (a, b) => b.score - a.score,
    flagged: (a, b) => b.flagged - a.flagged,
  };
  const filter = () => {
    const system = control("system").value;
    const flag = control("flag").value;
    const words = control("search").value.trim().toLowerCase();
    for (const item of items) {
      const flagFits = !flag || (flag === "any" ? item.flags.length > 0 : item.flags.includes(flag));
      item.node.hidden = !(flagFits && (!system || item.systems.includes(system)) && item.text.includes(words));
    }
    const shown = items.filter((item) => !item.node.hidden).length;
    viewer.querySelector("[role=status]").textContent = `${shown} of ${items.length} shown`;
  };
  const sort = () => list.append(...[...items].sort(orders[control("order").value]).map((item) => item.node));
  for (const name of ["system", "flag", "search"]) control(name).addEventListener("input", filter);
  control("order").addEventListener("input", sort);
  viewer.querySelector(".controls").hidden = false;
  filter();
}
