import { type GameDefinitions, stream, t } from "wildwire";

export interface Quest {
  readonly title: string;
  readonly task: string;
  readonly coins: number;
}

/** Far too much for an event. As a stream, it takes only the room that play leaves on the link. */
export const Quests = stream({ title: t.string(), task: t.string(), coins: t.int({ min: 0, max: 255 }) });

export const quests: GameDefinitions = { streams: { Quests } };
