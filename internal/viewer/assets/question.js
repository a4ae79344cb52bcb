// The question that a Run waits on, and the means to answer it.
import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { messageOf, when } from "./format.js";

/** A question can take another's place, and a click that was meant for that one must not answer it. */
const ARMED_AFTER_MS = 600;

/** @param {string} base the Run's path @param {Waiting} waiting */
export function question(base, { id, approval, message, screenshot, until }) {
  const note = h("span", { class: "quiet", role: "status" }, `It waits until ${when(until)}.`);
  const value = h("input", {
    type: "password", autocomplete: "one-time-code", maxlength: 1024, "aria-label": "Answer", placeholder: "Answer, if it needs one",
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && respond(true),
  });
  const controls = h("fieldset", { class: "row wrap", disabled: true }, !approval && value,
    h("button", { class: "primary", onclick: () => respond(true) }, approval ? "Approve" : "Answer and go on"),
    h("button", { class: "danger", onclick: () => respond(false) }, "Deny"), note);
  setTimeout(() => (controls.disabled = false), ARMED_AFTER_MS);

  /** @param {boolean} approve */
  async function respond(approve) {
    controls.disabled = true;
    try {
      await post(`${base}/respond`, { id, approve, value: approve ? value.value : "" });
      value.value = "";
      fill(note, "Sent.");
    } catch (error) {
      fill(note, h("span", "toned bad", messageOf(error)));
      controls.disabled = false;
    }
  }

  const picture = screenshot && h("img", { class: "wide-only", alt: "The page when it asked", src: `api/${base}/files/waiting/${screenshot.split("/").at(-1)}`, onerror: (event) => event.target.remove() });
  return h("section", { class: "notice odd row question", role: "alert" },
    h("div", "stack grow", h("strong", "toned", approval ? "The Run asks for approval" : "The Run asks for a person"), h("p", "asked", message), controls), picture);
}
