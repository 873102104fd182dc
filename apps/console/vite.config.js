import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/console',
    emptyOutDir: true,
    chunkSizeWarningLimit: 800,
    rolldownOptions: {
      // The libraries' "use client" marks mean nothing without server rendering.
      checks: { moduleLevelDirective: false },
      // One file for what screens share, in place of dozens of tiny ones.
      output: { codeSplitting: { groups: [{ name: 'shared', minShareCount: 2 }] } },
    },
  },
});
