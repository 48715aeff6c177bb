
// Try a reply: paste a conversation, reword one of its replies, and keep versions to compare.
{
  const [pasted, which, reply, keep] = ["pasted", "which", "reply", "keep"].map(byId);
  let messages = [];
  let choices = noChoices();
  // Versions that were kept, by the conversation up to their reply, so that they come back with it.
  const kept = new Map();
  let shown = null;

  const context = () => messages.slice(0, Number(which.value));
  const original = () => messages[Number(which.value)];

  function fill(id, html) {
    const card = byId(id);
    const wasOpen = card.querySelector("details")?.open;
    card.hidden = !html;
    // The server has escaped the text in it.
    card.lastElementChild.innerHTML = html ?? "";
    if (html && wasOpen) card.querySelector("details").open = true;
  }

  function versions() {
    const key = JSON.stringify([context(), original()]);
    if (!kept.has(key)) kept.set(key, []);
    return kept.get(key);
  }

  function showVersions() {
    byId("cards").querySelectorAll(".version").forEach((card) => card.remove());
    const all = messages.length ? versions() : [];
    all.forEach((version, index) => {
      const edit = () => { reply.value = version.text; explain(); };
      const remove = () => { all.splice(index, 1); showVersions(); };
      const buttons = [["Edit", edit], ["Remove", remove]].map(([name, onclick]) => element("button", { className: "link", onclick }, name));
      const heading = element("h3", {}, `Version ${index + 1} `, ...buttons);
      byId("cards").append(element("article", { className: "card version" }, heading, element("div", { innerHTML: version.html })));
    });
    keep.disabled = !shown || all.some((version) => version.text === shown.text);
  }

  const explain = coalesced(async () => {
    const text = reply.value;
    const first = original();
    const changed = text.trim() && text !== first?.content;
    let cards = [];
    try {
      if (first) cards = await ask("explanation", { messages: [...context(), first], rewording: changed ? text : null });
      else if (changed) cards = [null, ...(await ask("explanation", { messages: [...context(), { role: "assistant", content: text }] }))];
      byId("reply-problem").replaceChildren();
    } catch (problem) {
      showProblem(byId("reply-problem"), problem);
    }
    fill("original", cards[0]);
    fill("current", cards[1]);
    shown = cards[1] ? { text, html: cards[1] } : null;
    showVersions();
  });

  function choose() {
    byId("answered").textContent = context().length ? `Seeker: ${context().at(-1).content}` : "";
    reply.value = original()?.content ?? "";
    explain();
  }

  // One paste can come as several events, and reading it again would reset the lists and the reply under the user's hands.
  let lastRead = "";
  const read = coalesced(async () => {
    const asked = JSON.stringify([pasted.value, choices]);
    if (asked === lastRead) return;
    lastRead = asked;
    messages = [];
    try {
      if (pasted.value.trim()) messages = await ask("conversation", { text: pasted.value, choices });
      else choices = noChoices();
      byId("paste-problem").replaceChildren();
    } catch (problem) {
      showProblem(byId("paste-problem"), problem, choices, read);
    }
    const replies = [...messages.entries()].filter(([, message]) => message.role === "assistant");
    const options = replies.map(([index, message], number) => new Option(`${number + 1}. ${message.content.slice(0, 70)}`, index));
    if (messages.at(-1)?.role === "user") options.push(new Option("A new reply to the last message", messages.length));
    which.replaceChildren(...options);
    which.selectedIndex = options.length - 1;
    byId("editing").hidden = !options.length;
    choose();
  });

  pasted.addEventListener("input", read);
  which.addEventListener("change", choose);
  reply.addEventListener("input", explain);
  keep.addEventListener("click", () => { versions().push(shown); showVersions(); });
  read();
}
