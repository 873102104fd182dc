export const shellQuote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** For `printf %b`. A terminal would act on control characters that are pasted into it. */
function escapeControls(text: string): string {
  const octal = (byte: number): string => `\\0${byte.toString(8).padStart(3, '0')}`;
  return text
    .replaceAll('\\', '\\\\')
    .replace(/\p{Cc}/gu, (char) => [...new TextEncoder().encode(char)].map(octal).join(''));
}

const SET_BY_CURL = new Set(['host', 'content-length', 'connection']);

/** A POSIX shell command that repeats a request. The body is piped in, since it may be too long for an argument. */
export function curlCommand(url: string, headers: Record<string, string>, body: string): string {
  return [
    `printf %b ${shellQuote(escapeControls(body))} |\n  curl --include --globoff --path-as-is --url ${shellQuote(url)}`,
    ...Object.entries(headers)
      .filter(([name]) => !SET_BY_CURL.has(name))
      .map(([name, value]) => `--header ${shellQuote(value ? `${name}: ${value}` : `${name};`)}`),
    '--data-binary @-',
  ].join(' \\\n  ');
}
