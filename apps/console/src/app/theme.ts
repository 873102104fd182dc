import { colorsTuple, createTheme, type CSSVariablesResolver, type MantineThemeOverride } from '@mantine/core';

export function themeOf(brandColor: string | null): MantineThemeOverride {
  return createTheme({
    primaryColor: 'brand',
    autoContrast: true,
    // Where black and white text have the same contrast.
    luminanceThreshold: 0.179,
    respectReducedMotion: true,
    defaultRadius: 6,
    cursorType: 'pointer',
    colors: {
      brand: colorsTuple(brandColor ?? '#4f46e5'),
      danger: colorsTuple('#c0262d'),
      dark: [
        '#e3e6ec',
        '#c4c9d4',
        '#9ba3b3',
        '#6b7385',
        '#343946',
        '#282c37',
        '#1d2029',
        '#15171e',
        '#101218',
        '#0b0c10',
      ],
    },
    black: '#1a1f2e',
    fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
    headings: {
      fontWeight: '650',
      sizes: { h1: { fontSize: '1.5rem' }, h2: { fontSize: '1rem' }, h3: { fontSize: '0.875rem' } },
    },
    components: {
      Button: { defaultProps: { variant: 'default', size: 'xs', fz: 'sm' } },
      ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray' } },
      Modal: { defaultProps: { closeButtonProps: { 'aria-label': 'Close' }, padding: 'lg' } },
      Notification: { defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } } },
      Tooltip: { defaultProps: { fz: 'xs', openDelay: 150, events: { hover: true, focus: true, touch: true } } },
      Menu: { defaultProps: { position: 'bottom-end', shadow: 'md', withInitialFocusPlaceholder: false } },
    },
  });
}

/** Text takes the brand's hue at a lightness that can be read, whatever the brand's own. */
const accent = (lightness: number): string => `oklch(from var(--mantine-color-brand-6) ${lightness} min(c, 0.17) h)`;

export const cssVariables: CSSVariablesResolver = () => ({
  variables: { '--mantine-color-brand-filled-hover': 'var(--mantine-color-brand-6)' },
  light: {
    '--mantine-color-dimmed': '#596275',
    '--mantine-color-placeholder': '#6a7385',
    '--mantine-color-error': '#b3222a',
    '--mantine-color-anchor': accent(0.46),
    '--mantine-color-default-border': '#d8dde6',
  },
  dark: {
    '--mantine-color-dimmed': '#9ba3b3',
    '--mantine-color-placeholder': '#8d95a6',
    '--mantine-color-error': '#ff9b9b',
    '--mantine-color-anchor': accent(0.8),
  },
});
