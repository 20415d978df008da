// The little of Wicket, which INCEpTION is built on, that the plugin listens to.

const listeners = new Set();

window.Wicket = {
  Event: {
    subscribe: (_, listener) => listeners.add(listener),
    unsubscribe: (_, listener) => listeners.delete(listener),
  },
  /** Returns the request as its listeners leave it, or null if one of them has stopped it. */
  announce(request) {
    for (const listener of listeners) listener(null, request);
    return (request.pre ?? []).every((condition) => condition()) ? request : null;
  },
};
window.jQuery = { _data: (element) => ({ change: element.behaviours }) };
