// Runs in the page's own world when its site is attached. Requests that name the site's real ORIGIN are sent
// to the page's own, since a redirect would come too late for those that need a CORS preflight.

const local = (url) => (String(url).startsWith(`${ORIGIN}/`) ? location.origin + String(url).slice(ORIGIN.length) : url);

const realFetch = fetch;
window.fetch = async function fetch(resource, options) {
  if (!(resource instanceof Request)) return realFetch(local(resource), options);
  const { method, headers, signal, body } = resource;
  return realFetch(local(resource.url), { method, headers, signal, body: body && (await resource.arrayBuffer()), ...options });
};

const realOpen = XMLHttpRequest.prototype.open;
XMLHttpRequest.prototype.open = function open(method, url, ...rest) {
  realOpen.call(this, method, local(url), ...rest);
};
