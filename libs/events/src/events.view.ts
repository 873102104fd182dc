export class ReceiptView {
  event_id!: string;
  /** True if this event had been accepted before. Nothing was stored or sent again. */
  duplicate!: boolean;
  /** How many deliveries the event has, skipped ones included. */
  deliveries!: number;
}

export class BatchReceiptView {
  /** In the order of the request. */
  results!: ReceiptView[];
}
