import { addToHud, make } from "../stage/elements.ts";
import { describeKey, onKey } from "../stage/keys.ts";
import type { Stage } from "../stage/stage.ts";
import { MAX_LINE_LENGTH, Said, Say } from "./shared.ts";
import "./style.css";

const KEPT_LINES = 8;

/** Shows what is said, in a log and over the speaker's head, and lets the player type. */
export function addChat({ client, characters }: Stage): void {
  const log = make("ol", "");
  const input = Object.assign(make("input", ""), { maxLength: MAX_LINE_LENGTH, ariaLabel: "Chat", hidden: true });
  addToHud("section", "chat").append(log, input);
  log.role = "log";

  client.onEvent(Said, ({ name, speaker, text }) => {
    log.append(name === undefined ? make("li", "news", text) : make("li", "", make("bdi", "", name), " ", text));
    if (log.childElementCount > KEPT_LINES) log.firstElementChild?.remove();
    if (speaker !== undefined) characters.objectOf(speaker)?.say(text);
  });

  describeKey("More", "Enter", "chat");
  onKey("Enter", () => {
    input.hidden = false;
    input.focus();
  });
  input.addEventListener("keydown", (event) => {
    // What is typed must not also move the character.
    event.stopPropagation();
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    if (event.key === "Enter" && input.value !== "") client.send(Say, { text: input.value.toWellFormed() });
    input.blur();
  });
  input.addEventListener("blur", () => Object.assign(input, { value: "", hidden: true }));
}
