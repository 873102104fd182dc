import { printable } from '@hookwright/common';
import { ArrayMaxSize, IsInt, Max, Min } from 'class-validator';
import { Follows, NestedList, Required } from '../input/decorators.js';

export class PullDto {
  /** 100 by default. An answer also stops at `max_concurrency` unacknowledged items, and at about 4 MiB. */
  @Max(1000) @Min(1) @IsInt() max?: number;
  /** How long to wait if nothing is there. 0 by default. */
  @Max(30) @Min(0) @IsInt() wait_seconds?: number;
}

export class AckResultDto {
  @Required() @Follows(printable(128)) delivery_id!: string;
  /** What an HTTP receiver would have answered: any 2xx is success. */
  @Required() @Max(599) @Min(100) @IsInt() status_code!: number;
}

export class AckDto {
  @Required() @ArrayMaxSize(1000) @NestedList(AckResultDto) results!: AckResultDto[];
}
