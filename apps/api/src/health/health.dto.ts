export class LivenessDto {
  status!: 'ok';
}

export class ReadinessDto {
  status!: 'ready';
  version!: string;
  database!: 'up';
  /** While it is down, workers find their work in PostgreSQL, up to a second later. */
  queue!: 'up' | 'down';
  queue_backend!: 'redis' | 'postgres';
  /** The same as `queue`, if Redis is configured. */
  redis?: 'up' | 'down';
}
