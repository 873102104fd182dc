export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const CLOCK = { hour: '2-digit', minute: '2-digit' } as const;
const DAY = { month: 'short', day: 'numeric' } as const;
const minute = new Intl.DateTimeFormat(undefined, { ...DAY, ...CLOCK });
const thisYear = new Intl.DateTimeFormat(undefined, { ...DAY, ...CLOCK, second: '2-digit' });
const otherYear = new Intl.DateTimeFormat(undefined, { ...DAY, ...CLOCK, year: 'numeric' });
const relative = new Intl.RelativeTimeFormat('en');

export function localTime(time: string): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? thisYear : otherYear).format(date);
}

export const localMinute = (time: string): string => minute.format(new Date(time));

export const utcTime = (time: string): string => new Date(time).toISOString().replace('T', ' ').replace('Z', ' UTC');

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
] as const;

export function fromNow(time: string): string {
  const seconds = (Date.parse(time) - Date.now()) / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? UNITS[3];
  return relative.format(Math.round(seconds / length), unit);
}

/** The value of a `datetime-local` input. */
export function toInputTime(time: string | undefined): string {
  const date = new Date(time ?? NaN);
  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export const fromInputTime = (value: string): string | undefined => (value ? new Date(value).toISOString() : undefined);
