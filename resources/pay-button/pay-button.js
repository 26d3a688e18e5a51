// ChargeOnce's pay button. It takes over each <form data-chargeonce="a name for this order">.
// docs/payments.md shows how to use it.
(() => {
  "use strict";

  const timeoutMs = 45000;
  const noAnswer = "We could not reach the shop. Check your connection, then try again.";

  /**
   * @typedef {object} Answer
   * @property {string} [url] Where to pay.
   * @property {string} [error] What to tell the customer.
   */

  /** @type {Map<string, string>} Keys, for a browser that allows no storage. */
  const keys = new Map();

  /**
   * @param {HTMLFormElement} form
   * @returns {string} Where the form's key is kept.
   */
  function slotOf(form) {
    return `chargeonce ${form.getAttribute("action")} ${form.dataset.chargeonce || location.pathname + location.search}`;
  }

  /**
   * @param {string} slot
   * @returns {string} A new key, which replaces the one in the slot.
   */
  function renewKey(slot) {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const key = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    keys.set(slot, key);
    try {
      sessionStorage.setItem(slot, key);
    } catch {
      // The key then lasts until the page is left.
    }
    return key;
  }

  /**
   * @param {string} slot
   * @returns {string}
   */
  function keyIn(slot) {
    try {
      return keys.get(slot) || sessionStorage.getItem(slot) || renewKey(slot);
    } catch {
      return renewKey(slot);
    }
  }

  /**
   * @param {HTMLFormElement} form
   * @param {boolean} isBusy
   */
  function setBusy(form, isBusy) {
    form.setAttribute("aria-busy", String(isBusy));
    for (const button of form.querySelectorAll("button:not([type=button]), input[type=submit]")) {
      button.toggleAttribute("disabled", isBusy);
    }
  }

  /**
   * @param {HTMLFormElement} form
   * @param {string} message
   */
  function say(form, message) {
    const place = form.querySelector("[role=alert]") || form.appendChild(document.createElement("p"));
    place.setAttribute("role", "alert");
    place.textContent = message;
  }

  /**
   * @param {HTMLFormElement} form
   * @returns {Promise<Answer>}
   */
  async function requestLink(form) {
    const slot = slotOf(form);
    const response = await fetch(form.getAttribute("action") || "/checkout", {
      method: "POST",
      headers: { "Content-Type": "application/json", "Idempotency-Key": keyIn(slot) },
      body: JSON.stringify(Object.fromEntries(new FormData(form))),
      signal: AbortSignal.timeout ? AbortSignal.timeout(timeoutMs) : undefined,
    });
    const answer = (await response.json().catch(() => null)) || {};
    if (response.ok && /^https?:\/\//.test(answer.authorization_url)) {
      return { url: answer.authorization_url };
    }
    // Only the shop's own refusal shows that nothing happened, so only then is the next try a new request.
    const isGateways = (response.headers.get("Content-Type") || "").includes("problem+json");
    if (!isGateways && [400, 402, 404, 422].includes(response.status)) {
      renewKey(slot);
    }
    return { error: answer.detail || answer.message || "The payment could not be started. Try again." };
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || !form.matches("[data-chargeonce]") || event.defaultPrevented) {
      return;
    }
    event.preventDefault();
    if (form.getAttribute("aria-busy") === "true") {
      return;
    }
    setBusy(form, true);
    say(form, "");
    const { url, error } = await requestLink(form).catch(() => ({ url: undefined, error: noAnswer }));
    if (url) {
      location.assign(url);
    } else {
      say(form, error || noAnswer);
      setBusy(form, false);
    }
  });

  // The Back button can bring the page back as it was left, with its button still off.
  window.addEventListener("pageshow", (event) => {
    if (event.persisted) {
      for (const form of document.querySelectorAll("form[data-chargeonce][aria-busy=true]")) {
        setBusy(/** @type {HTMLFormElement} */ (form), false);
      }
    }
  });
})();
