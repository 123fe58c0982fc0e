import { splitWorld } from "wildwire/cluster";
import { grid } from "./space.ts";

/** The island's quarters. The camp is in the first, a short run from two of the others. */
export const zones = splitWorld(grid, 2, 2);
