import type { Client } from "wildwire";
import { Refused } from "../../shared/players.ts";
import { element, make } from "./elements.ts";

/** Says why the server did not do what was asked. Each new element fades out by itself. */
export function showRefusals(client: Client): void {
  client.onEvent(Refused, ({ reason }) => element("refusal").replaceChildren(make("p", "panel", reason)));
}
