export const number = (value: number): string => value.toLocaleString('en');

export const count = (value: number, one: string, many = `${one}s`): string =>
  `${number(value)} ${value === 1 ? one : many}`;

export function duration(ms: number | null): string {
  if (ms === null) return '–';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** `api_key.created` becomes "API key created". */
export function humanize(name: string): string {
  const words = name.replace(/[._]/g, ' ').replace(/\b(api|url|tls|dns|http)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const targetOf = ({ url }: { url: string | null }): string => url ?? 'Pull subscription';
