// The login form. It is served to anyone, and so imports none of the viewer's modules.

const input = /** @type {HTMLInputElement} */ (document.querySelector('#token'));
const refusal = /** @type {HTMLElement} */ (document.querySelector('#refusal'));

/** @returns {Promise<string | null>} Why the token was refused. */
async function logIn() {
  const body = JSON.stringify({ token: input.value });
  const response = await fetch('api/v1/login', { method: 'POST', body }).catch(() => null);
  if (!response) return 'Bounce cannot be reached. Check the connection.';
  if (response.ok) return null;
  const answer = await response.json().catch(() => null);
  return answer?.error ?? `The server answered ${response.status}.`;
}

input.form?.addEventListener('submit', async (event) => {
  event.preventDefault();
  refusal.textContent = await logIn();
  if (refusal.textContent) input.select();
  else location.replace('./');
});

if (new URLSearchParams(location.search).has('token')) {
  refusal.textContent = 'That link does not work any more. Ask for a new one.';
  history.replaceState(null, '', './');
}
