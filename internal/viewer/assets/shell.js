// What is around every page: the top bar, the theme, the keys and their help.
import { fill, h } from "./dom.js";
import { icon } from "./parts.js";

/** @typedef {{ keys: string[], does: string, act: () => void }} Shortcut */

/** @type {Shortcut[]} */
let ofPage = [];

/** Sets the keys of the page that is shown. @param {Shortcut[]} shortcuts */
export function useKeys(shortcuts) {
  ofPage = shortcuts;
}

/** @param {string} title @param {import("./dom.js").Child[]} content */
export function showDialog(title, ...content) {
  const dialog = h("dialog", { "aria-label": title, closedby: "any", onclose: () => dialog.remove() }, h("div", "stack",
    h("div", "row", h("h1", "grow", title), h("button", { class: "bare", "aria-label": "Close", onclick: () => dialog.close() }, icon("cross"))), ...content));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** A browser may refuse storage, and the choice then lasts as long as the page. @param {string} [theme] */
function useTheme(theme) {
  const { dataset } = document.documentElement;
  if (theme) dataset.theme = theme;
  try {
    if (theme) localStorage.setItem("theme", theme);
    else dataset.theme = localStorage.getItem("theme") ?? "";
  } catch {
    // See above.
  }
}

function switchTheme() {
  const { theme } = document.documentElement.dataset;
  useTheme((theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches) ? "light" : "dark");
}

/**
 * Builds the frame, and returns the element that pages are shown in.
 * @param {import("./dom.js").Child} navigation
 * @param {Shortcut[]} shortcuts those of every page
 */
export function openShell(navigation, shortcuts) {
  /** @returns {Shortcut[]} */
  const all = () => [...ofPage, ...shortcuts, { keys: ["t"], does: "Switch between light and dark", act: switchTheme }, { keys: ["?"], does: "Show this help", act: help }];
  function help() {
    const names = new Map([["ArrowDown", "↓"], ["ArrowUp", "↑"]]);
    showDialog("Keys", h("dl", "facts", all().map(({ keys, does }) => [h("dt", "row", keys.map((key) => h("kbd", "", names.get(key) ?? key))), h("dd", "", does)])));
  }
  document.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.key === "Escape" && target.matches("input")) target.blur();
    // Keys in the live pane are meant for the Run's page.
    const taken = target.closest("input, select, textarea, dialog, .live") || (event.key === "Enter" && target.closest("a, button, summary"));
    if (taken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    const shortcut = all().find(({ keys }) => keys.includes(event.key));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.act();
  });
  useTheme();
  const main = h("main");
  fill(document.body, h("nav", "top", h("span", "brand", icon("loop"), "Rote"), navigation, h("span", "grow"),
    h("button", { class: "bare", title: "Light or dark (t)", "aria-label": "Switch between light and dark", onclick: switchTheme }, icon("theme")),
    h("button", { class: "bare", title: "Keys (?)", "aria-label": "Show the keys", onclick: help }, icon("help"))), main);
  return main;
}
