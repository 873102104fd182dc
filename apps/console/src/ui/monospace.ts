import type { TextareaProps } from '@mantine/core';

/** For a text area that holds JSON or PEM. */
export const MONOSPACE = {
  rows: 3,
  resize: 'vertical',
  spellCheck: false,
  styles: { input: { fontFamily: 'var(--mantine-font-family-monospace)' } },
} satisfies TextareaProps;
