"use strict";

// The page holds each reply once, inside its conversation. The list of replies is made of copies.
// What the controls show is kept in the browser's history, so that Back returns to it.
for (const viewer of document.querySelectorAll(".viewer")) {
  const AT_A_TIME = 25;
  const form = viewer.querySelector(".controls");
  const controls = form.elements;
  const replyList = viewer.querySelector(".found-replies");
  const conversationList = viewer.querySelector(".conversations");
  const tallies = JSON.parse(viewer.dataset.tallies);
  const safetyFlags = viewer.dataset.safety.split(" ");
  const defaults = Object.fromEntries(new FormData(form));
  const queue = { ...defaults, flag: "safety", order: "lowest" };
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const textOf = (node, selector) => [...node.querySelectorAll(selector)].map((part) => part.textContent).join("\0");

  const conversations = [...conversationList.children].map((node) => ({
    node,
    id: textOf(node, ".id"),
    sides: JSON.parse(node.dataset.sides),
    replies: [],
  }));
  const replies = [];
  for (const conversation of conversations) {
    for (const node of conversation.node.querySelectorAll(".reply[data-score]")) {
      const flags = node.dataset.flags.split(" ").filter(Boolean);
      const seeker = node.closest(".exchange").querySelector(".seeker");
      const reply = {
        node,
        seeker,
        conversation,
        flags,
        index: replies.length,
        system: node.dataset.system,
        score: Number(node.dataset.score),
        technique: Number(node.dataset.technique),
        flagged: flags.length,
        text: [conversation.id, seeker ? textOf(seeker, ".said") : "", textOf(node, ".said")].join("\0"),
      };
      replies.push(reply);
      conversation.replies.push(reply);
    }
  }
  const orders = {
    input: () => 0,
    lowest: (a, b) => a.score - b.score,
    highest: (a, b) => b.score - a.score,
    weakest: (a, b) => a.technique - b.technique,
    strongest: (a, b) => b.technique - a.technique,
    flagged: (a, b) => b.flagged - a.flagged,
  };

  // `opened` is the reply that was opened in its conversation, and `left` the one that the reader came from.
  let state = defaults;
  let pattern = null;

  const found = (text) => !pattern || text.search(pattern) >= 0;
  const markIn = (node) => node.querySelectorAll(".said, .id").forEach((part) => markMatches(part, pattern));
  const fitsFlag = (flag) => flag === state.flag || state.flag === "any" || (state.flag === "safety" && safetyFlags.includes(flag));
  const passes = (reply) => (!state.system || reply.system === state.system) && (!state.flag || reply.flags.some(fitsFlag));

  function copyOf(reply) {
    const copy = reply.node.cloneNode(true);
    const open = make("button", { type: "button", className: "link", textContent: "Open in its conversation" });
    open.addEventListener("click", () => {
      history.replaceState({ ...state, left: reply.index }, "");
      go({ ...defaults, view: "conversations", search: state.search, order: state.order, opened: reply.index });
    });
    copy.querySelector(".who").append(" · ", make("bdi", { className: "id", textContent: reply.conversation.id }), " · ", open);
    const item = make("div", { className: "found-reply" });
    const indented = make("div", { className: "replies" });
    indented.append(copy);
    item.append(reply.seeker?.cloneNode(true) ?? "", indented);
    markIn(item);
    return item;
  }

  function appendReplies(waiting, size) {
    const items = waiting.slice(0, size).map(copyOf);
    replyList.append(...items);
    if (waiting.length > size) {
      const more = make("button", { type: "button", className: "link", textContent: `Show more (${waiting.length - size} left)` });
      more.addEventListener("click", () => {
        more.remove();
        appendReplies(waiting.slice(size), AT_A_TIME)[0].querySelector(".reply").focus();
      });
      replyList.append(more);
    }
    return items;
  }

  function showReplies() {
    const kept = replies.filter((reply) => passes(reply) && found(reply.text)).sort(orders[state.order]);
    const left = kept.indexOf(replies[state.left]);
    const items = appendReplies(kept, Math.max(AT_A_TIME, left + 1));
    return [`${kept.length} of ${replies.length} replies shown`, items[left]?.querySelector(".reply")];
  }

  // With a system chosen, a conversation is shown, sorted and searched by that system's replies alone.
  function showConversations() {
    const sideOf = ({ sides }) => sides.find((side) => String(side.system) === state.system) ?? sides[0];
    const sorted = [...conversations].sort((a, b) => orders[state.order](sideOf(a), sideOf(b)));
    for (const conversation of sorted) {
      const { node, sides } = conversation;
      const own = state.system ? `.reply[data-system="${state.system}"]` : ".reply";
      node.hidden = !conversation.replies.some(passes) || !found(textOf(node, `.id, .seeker .said, ${own} .said`));
      node.querySelectorAll(".side").forEach((side, index) => {
        side.hidden = Boolean(state.system) && sides[index] !== sideOf(conversation);
      });
      if (conversation === replies[state.opened]?.conversation) node.open = true;
      if (node.open) markIn(node);
    }
    conversationList.append(...sorted.map(({ node }) => node));
    const shown = sorted.filter(({ node }) => !node.hidden).length;
    return [`${shown} of ${conversations.length} conversations shown`, replies[state.opened]?.node];
  }

  function unseen() {
    const total = (state.system ? [tallies[state.system]] : tallies).reduce((sum, tally) => sum + tally[state.flag], 0);
    const held = replies.filter(passes).length;
    const which = `${viewer.dataset.units}${state.system ? " of this system" : ""}${state.flag ? " with such a flag" : ""}`;
    const missing = `The input has ${total.toLocaleString("en")} ${which}. Search and filters see only the ${held.toLocaleString("en")} on this page.`;
    return held < total ? missing : "";
  }

  function show(next) {
    state = next;
    pattern = searchPattern(state.search);
    for (const name in defaults) if (controls[name].value !== state[name]) controls[name].value = state[name];
    replyList.replaceChildren();
    replyList.hidden = state.view !== "replies";
    conversationList.hidden = !replyList.hidden;
    const [count, target] = replyList.hidden ? showConversations() : showReplies();
    viewer.querySelector("[role=status]").textContent = `${count}. ${unseen()}`.trim();
    replyList.scrollTop = conversationList.scrollTop = 0;
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: "center" });
  }

  function go(next) {
    history.pushState(next, "");
    show(next);
  }

  // A jump to a section makes an entry without a state, and leaves the controls as they are.
  function restore() {
    const { opened, left, ...current } = state;
    const arrived = location.hash === `#${viewer.id}` ? queue : current;
    if (!history.state) history.replaceState(arrived, "");
    show(history.state);
  }

  form.addEventListener("input", (event) => {
    const next = Object.fromEntries(new FormData(form));
    // One entry for a whole search, and not one for each letter.
    if (event.target === controls.search && state.search && next.search) {
      history.replaceState(next, "");
      show(next);
    } else go(next);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  controls.clear.addEventListener("click", () => go({ ...defaults, view: state.view }));
  for (const { node } of conversations) node.addEventListener("toggle", () => node.open && markIn(node));
  for (const link of document.querySelectorAll(`a[href="#${viewer.id}"]`)) {
    link.addEventListener("click", () => location.hash === link.hash && go(queue));
  }
  addEventListener("popstate", restore);
  form.hidden = false;
  restore();
}
