// The worker's entry. It keeps a cutter for each source, and answers each list of orders in turn.

import { type CutOrder, type CutSource, Cutter } from "../../destruction/cutting/index.ts";

export interface CutRequest {
  readonly id: number;
  /** With neither of these, the source is forgotten. */
  readonly source?: CutSource;
  readonly orders?: readonly CutOrder[];
}

const cutters = new Map<number, Cutter>();

self.onmessage = ({ data: { id, source, orders } }: MessageEvent<CutRequest>): void => {
  if (source) cutters.set(id, new Cutter(source));
  else if (orders) {
    const results = orders.map((order) => (cutters.get(id) as Cutter).cut(order));
    const transfer = results.flat().flatMap(({ vertices, indices }) => [vertices.buffer, indices.buffer]);
    self.postMessage(results, { transfer });
  } else cutters.delete(id);
};
