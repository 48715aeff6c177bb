
// What both halves of the workbench use. Users' text only ever becomes a text node.
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Gives the server's answer, or throws an object with its `error` and perhaps a `choice` that would mend it.
async function ask(path, body, method = body ? "POST" : "GET") {
  let response;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(`/workbench/${path}`, { method, headers, body: body && JSON.stringify(body) });
  } catch {
    throw { error: "The workbench has stopped. Start it again, then try once more." };
  }
  const answer = await response.json().catch(() => ({ error: "The workbench failed. Its terminal says why." }));
  if (!response.ok) throw answer;
  return answer;
}

// Runs `work` once at a time, and once more afterwards if it was asked for meanwhile.
function coalesced(work) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await work();
    }
    running = false;
  };
}

const caution = (text) => element("p", { className: "caution", role: "alert" }, text);
const noChoices = () => ({ seeker: [], counselor: [], ignore: [], columns: {} });

function list(label, options, chosen = "") {
  const select = element("select", {}, ...options.map(([value, text]) => new Option(text, value, false, value === chosen)));
  return [select, element("label", {}, label, select)];
}

const ROLES = [["", "Choose…"], ["seeker", "the seeker"], ["counselor", "the counselor"], ["ignore", "neither: leave out"]];
const COLUMNS = {
  speaker: "Who speaks",
  text: "What is said",
  seeker: "Or: the seeker's message",
  reply: "and the counselor's reply",
  transcript: "Or: a whole transcript",
  conversation_id: "The conversation's id",
  feedback: "The rating",
};

// Each gives the lists to choose from, and a function that writes what was chosen into `choices`.
function speakerLists(choice, choices) {
  const lists = choice.wanted.map((name) => list(`“${name}” is`, ROLES));
  const apply = () => lists.forEach(([select], index) => select.value && choices[select.value].push(choice.wanted[index]));
  return [lists, apply];
}

function columnLists(choice, choices) {
  const options = [["", "Not chosen"], ...choice.found.map((name) => [name, name])];
  const ours = Object.keys(COLUMNS);
  const lists = ours.map((name) => list(COLUMNS[name], options, choices.columns[name] ?? choice.settled[name]));
  const apply = () => {
    choices.columns = Object.fromEntries(ours.map((name, index) => [name, lists[index][0].value]).filter(([, theirs]) => theirs));
  };
  return [lists, apply];
}

const TURNS = [["", "No"], ["seeker", "The seeker first"], ["counselor", "The counselor first"]];

function showProblem(place, problem, choices, retry) {
  if (!problem.choice || !choices) return place.replaceChildren(caution(problem.error ?? String(problem)));
  const [lists, apply] = (problem.choice.kind === "speakers" ? speakerLists : columnLists)(problem.choice, choices);
  const [turns, turnsLabel] = list("Or: they simply take turns", TURNS, choices.alternate);
  const onclick = () => { apply(); choices.alternate = turns.value || null; retry(); };
  const again = element("button", { type: "button", onclick }, "Read it this way");
  place.replaceChildren(caution(problem.error), element("div", { className: "controls" }, ...lists.map(([, label]) => label), turnsLabel, again));
}
