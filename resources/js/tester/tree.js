// Lent scripts have a scope of their own, without the helpers of probe.js.

const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const parentOf = (element) => element.parentElement ?? element.getRootNode().host ?? null;
const everyElement = (root = document) =>
  [...root.querySelectorAll("*")].flatMap((each) => (each.shadowRoot ? [each, ...everyElement(each.shadowRoot)] : each));
