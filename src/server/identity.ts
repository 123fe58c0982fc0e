/** Who a client is, as decided before it joins. */
export interface Identity<Data = unknown> {
  /** What other players call it. */
  readonly name: string;
  /** What tells one player from another across logins, such as a user's id. Without it, `listen` makes a guest's. */
  readonly account?: string;
  /** Becomes `peer.data`. */
  readonly data?: Data;
}

/** Makes `data` required once its type has been given. */
export type WithData<Data> = undefined extends Data ? { readonly data?: Data } : { readonly data: Data };

/** A last argument that can be left out unless it has to carry `data`. */
export type OptionsWithData<Options, Data> = undefined extends Data
  ? [options?: Options & { readonly data?: Data }]
  : [options: Options & { readonly data: Data }];
