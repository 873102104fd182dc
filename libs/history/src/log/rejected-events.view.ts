export class RejectedEventView {
  id!: string;
  /** Null where the request did not say, or could not be read. */
  tenant_id!: string | null;
  event_type!: string | null;
  event_id!: string | null;
  /** The status and `code` that the publisher was answered with. */
  status!: number;
  code!: string;
  cause!: string;
  /** The name of the key that sent it. */
  key_name!: string;
  created_at!: Date;
}

export class RejectedEventPage {
  items!: RejectedEventView[];
  next_cursor!: string | null;
}
