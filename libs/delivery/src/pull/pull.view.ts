export class PulledView {
  delivery_id!: string;
  /** The headers that a push would have, signatures included, with names in lower case. */
  headers!: Record<string, string>;
  /** The text that the signatures cover. */
  body!: string;
}

export class PullView {
  items!: PulledView[];
}

export class AckView {
  /** How many attempts were recorded. */
  acknowledged!: number;
  /** Deliveries that were not waiting for an acknowledgement: it came twice, or after the timeout. */
  ignored!: string[];
}
