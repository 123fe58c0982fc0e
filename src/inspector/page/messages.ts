// What the page and the server say to each other, as JSON. The page sends the token, and then a `Wish` whenever that
// changes. The server sends a `Frame` a few times a second.

import type { MapArea, MapShape } from "../../server/monitor/monitor.ts";
import type { TickTimes } from "../../server/monitor/stopwatch.ts";
import type { Explanation } from "../../server/visibility/explain.ts";

/** The statuses with which the server closes a page's socket. */
export const WRONG_TOKEN = 4001;
export const TOO_MANY_PAGES = 4002;

export const MAX_DELAY_MS = 1000;
export const MAX_LOSS = 0.5;

/** How an entity stands to the chosen player. */
export const STANDINGS = ["not relevant", "relevant", "waiting", "dormant"] as const;
export type Standing = 0 | 1 | 2 | 3;

/** What a page wants to see and do. */
export interface Wish {
  /** The server that the choices below were made in. They mean nothing in any other. */
  world?: number;
  area?: MapArea;
  player?: number;
  entity?: number;
  /** The index of the type whose entities are listed. */
  listedType?: number;
  hiddenTypes: number[];
  hiddenLayers: string[];
  delayMs: number;
  loss: number;
  /** Whether the delay and loss apply to every player, and not only to the chosen one. */
  impairsAll: boolean;
}

export interface Frame {
  /** Absent without rooms. */
  readonly rooms?: readonly { readonly world: number; readonly name: string; readonly clients: number }[];
  /** Absent while no room is open. */
  readonly world?: WorldView;
}

export interface WorldView {
  readonly id: number;
  readonly tick: number;
  readonly tickRate: number;
  readonly types: readonly TypeView[];
  readonly map: MapView;
  readonly layers: readonly LayerView[];
  readonly playerCount: number;
  readonly players: readonly PlayerView[];
  readonly player?: PlayerDetails;
  readonly entity?: EntityDetails;
  readonly ticks: TicksView;
  /** Of the chosen player, or else of all. */
  readonly bandwidth: BandwidthView;
  readonly streamCount: number;
  readonly streams: readonly StreamView[];
  readonly measures: readonly MeasureView[];
}

export interface TypeView {
  readonly name: string;
  readonly count: number;
  readonly hasPlace: boolean;
  /** The distances at which what a player gets of it changes. */
  readonly circles: readonly { readonly metres: number; readonly label: string; readonly isCull: boolean }[];
}

export type Dot = readonly [id: number, type: number, x: number, z: number, standing: Standing];

export interface MapView {
  /** Around every entity with a place. */
  readonly bounds?: MapArea;
  readonly countInArea: number;
  readonly dots: readonly Dot[];
  /** Present if there are too many for dots, which are then only of rare types and what the chosen player gets. */
  readonly density?: {
    readonly area: MapArea;
    readonly side: number /** By row, then column. */;
    readonly counts: readonly number[];
  };
  /** Over the whole world, by standing. */
  readonly standings: readonly number[];
  readonly listed: readonly (readonly [id: number, standing: Standing])[];
}

export interface LayerView {
  readonly name: string;
  readonly shapes: readonly MapShape[];
  readonly isCut: boolean;
}

export interface Point {
  readonly x: number;
  readonly z: number;
}

export interface PlayerView {
  readonly id: number;
  readonly name: string;
  readonly transport: string;
  readonly roundTripMs: number;
  /** Absent on a transport that hides its losses. */
  readonly loss?: number;
  readonly bytesPerSecond: number;
  readonly isImpaired: boolean;
  readonly place?: Point;
}

export interface PlayerDetails extends PlayerView {
  readonly account?: string;
  readonly availableBytesPerSecond: number;
  readonly viewTarget?: number;
}

export interface EntityDetails {
  readonly id: number;
  readonly type: number;
  readonly place?: Point;
  /** Absent if it has none. */
  readonly cullDistance?: number;
  readonly owner?: string;
  readonly viewerCount: number;
  readonly fields: readonly { readonly name: string; readonly value: string; readonly condition: string }[];
  /** These are for the chosen player. */
  readonly standing?: Standing;
  readonly explanation?: Explanation;
}

export interface TicksView {
  /** Absent if no tick has run since the last frame. */
  readonly meanMs?: TickTimes;
  readonly worstMs: number;
}

export interface BandwidthView {
  readonly seconds: number;
  readonly bytes: number;
  /** How many of `bytes` were decoded. If it is not all, `shares` are scaled up from those. */
  readonly decodedBytes: number;
  /** They add up to `bytes`. */
  readonly shares: readonly (readonly [group: string, item: string, bytes: number])[];
}

export interface StreamView {
  readonly player: string;
  readonly name: string;
  readonly isUpload: boolean;
  readonly handled: number;
  readonly total?: number;
}

export interface MeasureView {
  readonly name: string;
  readonly help: string;
  readonly kind: "counter" | "gauge" | "timing";
  /** Of a timing, the last, in seconds. */
  readonly value: number;
  /** A counter's values by label. */
  readonly parts: readonly (readonly [label: string, value: number])[];
}
