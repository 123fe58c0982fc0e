import { MAX_NAME_LENGTH } from "../players/shared.ts";
import { make } from "../stage/elements.ts";
import "./style.css";

export interface Choice {
  readonly name: string;
  readonly isAlone: boolean;
}

const NAME_KEY = "frontier.name";

/** Asks for a name and how to play, unless the address says, as in `?name=Ada` or `?name=Ada&alone`. */
export async function askPlayer(): Promise<Choice> {
  const query = new URLSearchParams(location.search);
  const named = query.get("name");
  if (named !== null) return { name: named, isAlone: query.has("alone") };

  const value = localStorage.getItem(NAME_KEY) ?? "";
  const input = Object.assign(make("input", ""), {
    value,
    maxLength: MAX_NAME_LENGTH,
    placeholder: "Your name",
    ariaLabel: "Your name",
  });
  const alone = make("button", "quiet", "Play alone");
  const form = make(
    "form",
    "title",
    make("h1", "", "Frontier"),
    make("p", "", "Settle a wild island, topple its fort, and face the stone giant."),
    input,
    make("div", "", make("button", "", "Play online"), alone),
  );
  document.body.append(form);
  input.focus();

  const submitted = await new Promise<SubmitEvent>((resolve) => {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      resolve(event);
    });
  });
  form.remove();
  localStorage.setItem(NAME_KEY, input.value);
  return { name: input.value.trim() || "Wanderer", isAlone: submitted.submitter === alone };
}
