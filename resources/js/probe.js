// The first of the scripts that share one scope in an isolated world. There they see the page's DOM, but
// none of its JavaScript, and keep the real clock. Python calls the functions of `probe`; see render/tab.py.

const probe = (globalThis.probe = {});

const send = (topic, value = null) => console.debug(SECRET + JSON.stringify([topic, value]));
const delay = (ms) => new Promise((done) => setTimeout(done, ms));
const nextFrame = () => new Promise(requestAnimationFrame);
const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const corners = ({ x, y, width, height }) => [x, y, width, height];

/** Every element under `root` in document order, those in open shadow roots too. */
function* descendants(root = document) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    if (element.shadowRoot) yield* descendants(element.shadowRoot);
  }
}

const parentOf = (element) => element.parentElement ?? element.getRootNode().host ?? null;

function encloses(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner === outer;
}

probe.answer = async (number, name, args) => {
  try {
    send("answer", { number, result: await probe[name](...args) });
  } catch (error) {
    send("answer", { number, error: String(error?.message ?? error) });
  }
};

send("document");
