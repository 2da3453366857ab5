// Runs in the page's own world. A scheme handler cannot set an HTTP status, so render/gateway.py sends it
// in a header, and it is put back here.
(() => {
  const HEADER = "x-proofdesk-status";
  const isOurs = (url) => url.startsWith(location.origin);

  const realFetch = fetch;
  window.fetch = async function fetch(...args) {
    const response = await realFetch(...args);
    const status = Number(response.headers.get(HEADER) ?? 200);
    if (status === 200) return response;
    const body = [204, 205, 304].includes(status) ? null : response.body;
    const restored = new Response(body, { status, headers: response.headers });
    return Object.defineProperty(restored, "url", { value: response.url });
  };

  const realStatus = Object.getOwnPropertyDescriptor(XMLHttpRequest.prototype, "status").get;
  Object.defineProperty(XMLHttpRequest.prototype, "status", {
    get() {
      return Number((isOurs(this.responseURL) && this.getResponseHeader(HEADER)) || realStatus.call(this));
    },
  });

  // A canvas that wants WebGL stays empty; media.js tells the grader why.
  const realContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function getContext(kind, ...options) {
    const context = realContext.call(this, kind, ...options);
    if (!context && /webgl/.test(kind)) dispatchEvent(new Event("proofdesk-no-webgl"));
    return context;
  };
})();
