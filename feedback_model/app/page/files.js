
// Make a report: files stay in the page, and go to the workbench each time that they are read.
{
  const [picker, drop, make, cancel, working, stage] = ["files", "drop", "make", "cancel", "working", "stage"].map(byId);
  const DESIGN = ["pair_by", "group", "by", "target"];
  const uploads = [];
  let running = null;

  const sent = ({ name, content, system, choices }) => ({ name, content, system, choices });

  const base64 = (file) => new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(";base64,")[1] ?? "");
    reader.onerror = () => reject({ error: `${file.name} cannot be opened. If it is a folder, drop its files or a zip of it.` });
    reader.readAsDataURL(file);
  });

  function refresh() {
    const columns = [...new Set(uploads.flatMap((upload) => upload.read?.columns ?? []))];
    for (const id of DESIGN) {
      const chosen = byId(id).value;
      const names = id === "pair_by" ? ["conversation_id", ...columns] : columns;
      byId(id).replaceChildren(new Option("No", ""), ...names.map((name) => new Option(name, name, false, name === chosen)));
    }
    byId("design").hidden = !uploads.length;
    make.disabled = Boolean(running) || !uploads.every((upload) => upload.read);
    cancel.hidden = working.hidden = !running;
  }

  function showUpload(upload) {
    const outcome = element("div", {});
    const read = coalesced(async () => {
      upload.read = null;
      outcome.replaceChildren(element("p", {}, "Reading…"));
      refresh();
      try {
        upload.read = await ask("files", sent(upload));
        const turns = upload.read.start.map(({ role, content }) =>
          element("p", { className: "turn" }, element("b", {}, role === "user" ? "Seeker" : "Counselor"), content));
        outcome.replaceChildren(element("p", {}, upload.read.summary), ...turns, ...upload.read.warnings.map(caution));
      } catch (problem) {
        showProblem(outcome, problem, upload.choices, read);
      }
      refresh();
    });
    const remove = () => { uploads.splice(uploads.indexOf(upload), 1); card.remove(); refresh(); };
    const forget = () => { upload.choices = noChoices(); read(); };
    const buttons = [["Forget my choices", forget], ["Remove", remove]].map(([name, onclick]) => element("button", { className: "link", onclick }, name));
    const name = element("input", { placeholder: "as in the file", onchange: () => { upload.system = name.value; read(); } });
    const naming = element("div", { className: "controls" }, element("label", {}, "Call this file's counselor", name));
    const card = element("article", { className: "card" }, element("h3", {}, `${upload.name} `, ...buttons), naming, outcome);
    byId("uploads").append(card);
    read();
  }

  async function add(files) {
    byId("report-problem").replaceChildren();
    for (const file of files) {
      try {
        if (uploads.reduce((sum, upload) => sum + upload.size, file.size) > picker.dataset.most) {
          throw { error: `With ${file.name}, the files are over ${picker.dataset.most / 1e6} MB. For more, use the command line.` };
        }
        uploads.push({ name: file.name, size: file.size, content: await base64(file), system: "", choices: noChoices() });
        showUpload(uploads.at(-1));
      } catch (problem) {
        showProblem(byId("report-problem"), problem);
      }
    }
  }

  function showProgress(done, total) {
    const scoring = done > 0 && done < total;
    if (scoring) Object.assign(working.firstElementChild, { max: total, value: done });
    else working.firstElementChild.removeAttribute("value");
    stage.textContent = scoring ? `Scored ${done} of ${total} conversations…` : done ? "Comparing and drawing…" : "Reading and scoring…";
  }

  async function makeReport() {
    const job = (running = {});
    const total = uploads.reduce((sum, upload) => sum + upload.read.conversations, 0);
    const [pair_by, group, by, target] = DESIGN.map((id) => byId(id).value || null);
    byId("result").hidden = true;
    byId("report-problem").replaceChildren();
    showProgress(0, total);
    refresh();
    try {
      const order = { files: uploads.map(sent), pair_by, group, by: by ? [by] : [], target, text: !byId("no-text").checked };
      const path = `reports/${(await ask("reports", order)).id}`;
      let state = {};
      while (!job.cancelled && !(state = await ask(path)).done) {
        showProgress(state.conversations, total);
        await new Promise((resolve) => setTimeout(resolve, 300));
      }
      if (job.cancelled) {
        await ask(path, null, "DELETE");
        throw { error: "The report was cancelled." };
      }
      byId("open").href = `/workbench/${path}/report.html`;
      byId("download").href = `/workbench/${path}/report.zip`;
      byId("warnings").replaceChildren(...state.warnings.map(caution));
      byId("result").hidden = false;
    } catch (problem) {
      showProblem(byId("report-problem"), problem);
    }
    running = null;
    refresh();
  }

  picker.addEventListener("change", () => { add([...picker.files]); picker.value = ""; });
  make.addEventListener("click", makeReport);
  cancel.addEventListener("click", () => { running.cancelled = true; });
  // A file that is dropped beside the box must not replace the page.
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      drop.classList.toggle("over", kind === "dragover");
      if (kind === "drop") add([...event.dataTransfer.files]);
    });
  }
}
