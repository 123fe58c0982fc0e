/** What makes a guest the same player from one visit to the next. */
export interface Guest {
  /** Only ever sent to the server that it was made for. */
  readonly secret: string;
  /** Which of the secret's players it is, so that two tabs are two. Without it, the server picks the first who is not playing. */
  tab: number | undefined;
  /** Called once its client has closed. */
  release?(): void;
}

export function randomSecret(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
