export const SPECIES_NAMES = ["deer", "boar", "sheep", "fox"] as const;

export type Species = (typeof SPECIES_NAMES)[number];
