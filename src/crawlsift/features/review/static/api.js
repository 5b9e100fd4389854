// A cookie would go to every other port of this machine too, so the token stays in the address.
const token = new URLSearchParams(location.search).get("token");

export function address(path, parameters = {}) {
  return `/api/${path}?${new URLSearchParams({ ...parameters, token })}`;
}

export function get(path, parameters) {
  return request(address(path, parameters));
}

export function post(path, body = {}) {
  return request(address(path), { method: "POST", body: JSON.stringify(body) });
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error("The review has ended. Run `crawlsift review` again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
