export const $ = (id) => document.getElementById(id);

/** A new element. Strings become text, never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

/** Call the server, and throw its own words if it refuses. */
export async function call(method, path, query = {}, body = undefined) {
  const response = await fetch(`${path}?${new URLSearchParams(query)}`, { method, body }).catch(() => {
    throw new Error("The server does not answer. Is handcue still running?");
  });
  const answer = response.status === 204 ? null : await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? response.statusText);
  return answer;
}
